/* The mangled name says it all, but gcc gives none to a function that only its own unit can see,
 * such as a lambda. That one is named from the entries around its declaration. */
#include "symbols/die_names.h"

#include <dwarf.h>

#include "base/bisect.h"
#include "symbols/names/shorten.h"

enum {
	MAX_REFERENCES = 16, /* from an inlined call to a declaration */
	MAX_SCOPES = 64,
};

struct child {
	Dwarf_Off offset;
};

struct children {
	PD_VEC(struct child) all;
};

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool follow(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;

	if (!dwarf_formref_die(dwarf_attr(die, name, &attribute), &target))
		return false;
	*die = target;
	return true;
}

static void go_to_declaration(Dwarf_Die *die)
{
	for (int i = 0; i < MAX_REFERENCES; i++)
		if (!follow(die, DW_AT_abstract_origin) && !follow(die, DW_AT_specification))
			break;
}

static const char *mangled_name(Dwarf_Die *die)
{
	const char *name = text_of(die, DW_AT_linkage_name);

	if (!name)
		name = text_of(die, DW_AT_MIPS_linkage_name);
	return name && (!strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2)) ? name : NULL;
}

static const struct children *children_of(struct pd_die_names *names, Dwarf_Die *parent)
{
	struct children *children = pd_map_get(&names->children, (uintptr_t)parent->addr);
	Dwarf_Die child;

	if (children)
		return children;
	children = pd_alloc(1, sizeof(*children));
	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
		pd_vec_push(&children->all, (struct child){ dwarf_dieoffset(&child) });
	pd_map_put(&names->children, (uintptr_t)parent->addr, children);
	return children;
}

/* An entry has no link to its parent, so go down to it from the root of its unit. */
static bool go_to_parent(struct pd_die_names *names, Dwarf_Die *die)
{
	Dwarf_Off target = dwarf_dieoffset(die);
	Dwarf_Die parent;

	if (!dwarf_diecu(die, &parent, NULL, NULL))
		return false;
	for (int depth = 0; depth < MAX_SCOPES; depth++) {
		const struct children *children = children_of(names, &parent);
		size_t below = pd_vec_count_up_to(&children->all, offset, target);
		Dwarf_Off holder = below ? children->all.items[below - 1].offset : 0;

		if (holder == target) {
			*die = parent;
			return depth > 0;
		}
		if (!holder || !dwarf_offdie(dwarf_cu_getdwarf(die->cu), holder, &parent))
			return false;
	}
	return false;
}

static bool has_scopes(Dwarf_Die *die)
{
	Dwarf_Die root;

	switch (dwarf_diecu(die, &root, NULL, NULL) ? dwarf_srclang(&root) : -1) {
	case DW_LANG_C89:
	case DW_LANG_C:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case DW_LANG_Go:
		return false;
	default:
		return true;
	}
}

/* A class with no name is a lambda if it has that one's only method. */
static bool is_lambda(Dwarf_Die *type)
{
	Dwarf_Die member;

	for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
		const char *name = dwarf_diename(&member);

		if (name && !strncmp(name, "operator()", strlen("operator()")))
			return true;
	}
	return false;
}

/* NULL for what adds nothing to a name, such as a block. */
static const char *scope_name(Dwarf_Die *scope)
{
	const char *name = text_of(scope, DW_AT_name);

	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return name ? name : "(anonymous namespace)";
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return name ? name : is_lambda(scope) ? "{lambda}" : "{unnamed type}";
	default:
		return name;
	}
}

static void add_part(struct pd_die_names *names, const char *part)
{
	if (names->scratch.len)
		pd_buf_add_text(&names->scratch, "::");
	if (names->form == PD_NAME_FULL)
		pd_buf_add_text(&names->scratch, part);
	else
		pd_add_short_name(&names->scratch, pd_str(part));
}

static void spell(struct pd_die_names *names, Dwarf_Die die)
{
	const char *parts[MAX_SCOPES], *mangled;
	size_t count = 0;

	names->scratch.len = 0;
	for (int depth = 0; !(mangled = mangled_name(&die)) && depth < MAX_SCOPES; depth++) {
		const char *part = scope_name(&die);

		if (!part && !count)
			return;
		if (part)
			parts[count++] = part;
		go_to_declaration(&die);
		if (!has_scopes(&die) || !go_to_parent(names, &die))
			break;
	}
	if (mangled)
		pd_add_demangled(&names->scratch, pd_str(mangled), names->form);
	while (count)
		add_part(names, parts[--count]);
	if (names->form == PD_NAME_SHORT)
		pd_name_lambda_member(&names->scratch, 0);
}

const char *pd_die_name(struct pd_die_names *names, Dwarf_Die *function)
{
	Dwarf_Die origin = *function;
	char *name;

	follow(&origin, DW_AT_abstract_origin);
	name = pd_map_get(&names->known, (uintptr_t)origin.addr);
	if (!name) {
		spell(names, origin);
		name = pd_arena_copy(&names->arena, names->scratch.ptr, names->scratch.len);
		pd_map_put(&names->known, (uintptr_t)origin.addr, name);
	}
	return name;
}

static void free_children(void *value)
{
	struct children *children = value;

	free(children->all.items);
	free(children);
}

void pd_die_names_release(struct pd_die_names *names)
{
	pd_map_release(&names->known, NULL);
	pd_map_release(&names->children, free_children);
	pd_arena_release(&names->arena);
	pd_buf_release(&names->scratch);
}
