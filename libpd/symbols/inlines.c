#include "symbols/inlines.h"

#include <dwarf.h>

#include "elf/split.h"
#include "symbols/die_names.h"
#include "symbols/units.h"

enum {
	MAX_ENTRY_DEPTH = 1024,
	ANSWERS_BETWEEN_RELEASES = 4
};

struct call {
	Dwarf_Die die;
	uint32_t caller; /* PD_NO_ID for the function itself */
};

struct function {
	Dwarf_Die die;
	bool read;
	PD_VEC(struct call) calls;
	struct pd_spans spans; /* of the calls, unsorted: each comes after its caller */
};

struct unit {
	enum unit_state {
		UNREAD,
		GLANCED, /* for functions at the top, where gcc puts nearly all */
		SKIMMED, /* and in namespaces */
		READ
	} state;
	Dwarf_Die root;
	Dwarf_Addr split_base;
	PD_VEC(struct function) functions;
	struct pd_spans spans;
};

struct pd_inlines {
	const struct pd_naming *settings;
	struct pd_dwarf *dwarf;
	struct pd_units index;
	struct pd_map units;   /* by id */
	struct pd_map endings; /* by address: on how many different lines a sequence ends */
	struct pd_split_files split;
	struct pd_die_names names;
	bool met_skeleton;
	size_t answers;

	PD_VEC(Dwarf_Die) chain; /* the calls at one address, innermost first */
	struct pd_buf source;
};

struct pd_inlines *pd_inlines_open(const struct pd_object *object, const struct pd_elf *debug,
				   const struct pd_naming *settings)
{
	unsigned int parts = PD_DWARF_UNITS | (settings->lines ? PD_DWARF_LINES : 0);
	struct pd_dwarf *dwarf = pd_dwarf_open(debug, parts, &settings->search);
	struct pd_inlines *inlines;

	if (!dwarf) {
		pd_search_warn(
			&settings->search,
			"%s: its debug information is damaged, so inlined frames are missing",
			debug->path);
		return NULL;
	}
	if (dwarf->missing_alternate)
		pd_search_warn(
			&settings->search,
			"%s: its dwz file %s is missing, so some inlined frames are too; install "
			"it, or give its folder with --debug-dir",
			object->path, dwarf->missing_alternate);
	inlines = pd_alloc(1, sizeof(*inlines));
	inlines->settings = settings;
	inlines->dwarf = dwarf;
	inlines->names.form = settings->form;
	inlines->split = (struct pd_split_files){ .program_path = object->path,
						  .build_id = object->build_id,
						  .debug = debug,
						  .skeletons = dwarf,
						  .search = &settings->search };
	pd_units_index(&inlines->index, dwarf);
	return inlines;
}

static void add_spans(const struct unit *unit, struct pd_spans *spans, Dwarf_Die *die, size_t id)
{
	Dwarf_Addr base = 0, low, high;
	bool listed = unit->split_base && dwarf_hasattr(die, DW_AT_ranges);

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;) {
		/* A list that sets no base of its own counts from the skeleton's. */
		Dwarf_Addr shift = listed && !base ? unit->split_base : 0;

		pd_spans_add(spans, low + shift, high + shift, (uint32_t)id);
	}
}

static bool may_hold_functions(int tag, enum unit_state state)
{
	switch (tag) {
	case DW_TAG_namespace:
	case DW_TAG_module:
		return state >= SKIMMED;
	case DW_TAG_subprogram:
	case DW_TAG_lexical_block:
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return state == READ;
	default:
		return false;
	}
}

static void find_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		size_t spans = unit->spans.all.count;
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)))
			add_spans(unit, &unit->spans, &die, unit->functions.count);
		if (unit->spans.all.count > spans)
			pd_vec_push(&unit->functions, (struct function){ .die = die });
		if (may_hold_functions(tag, unit->state) && depth < MAX_ENTRY_DEPTH)
			find_functions(unit, &die, depth + 1);
	}
}

static void find_calls(const struct unit *unit, struct function *function, Dwarf_Die *parent,
		       uint32_t caller, int depth)
{
	Dwarf_Die die;

	if (depth == MAX_ENTRY_DEPTH)
		return;
	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		uint32_t id = (uint32_t)function->calls.count;
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine) {
			pd_vec_push(&function->calls, (struct call){ die, caller });
			add_spans(unit, &function->spans, &die, id);
			find_calls(unit, function, &die, id, depth + 1);
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
			   tag == DW_TAG_catch_block) {
			find_calls(unit, function, &die, caller, depth + 1);
		}
	}
}

static struct unit *unit_by_id(struct pd_inlines *inlines, uint32_t id)
{
	struct unit *unit = pd_map_get(&inlines->units, id);
	Dwarf_Die *root = &inlines->index.roots.items[id], whole;
	uint8_t type = 0;

	if (unit)
		return unit;
	unit = pd_alloc(1, sizeof(*unit));
	unit->root = *root;
	dwarf_cu_info(root->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	inlines->met_skeleton |= type == DW_UT_skeleton;
	if (type == DW_UT_skeleton && pd_split_unit(&inlines->split, root, &whole)) {
		unit->root = whole;
		dwarf_lowpc(root, &unit->split_base);
	}
	pd_map_put(&inlines->units, id, unit);
	return unit;
}

static struct function *function_at(struct unit *unit, uint64_t address)
{
	const struct pd_span *span;
	struct function *function;

	while (!(span = pd_spans_at(&unit->spans, address)) && unit->state != READ) {
		unit->state++;
		find_functions(unit, &unit->root, 0);
		pd_spans_sort(&unit->spans);
	}
	if (!span)
		return NULL;
	function = &unit->functions.items[span->id];
	if (!function->read)
		find_calls(unit, function, &function->die, PD_NO_ID, 0);
	function->read = true;
	return function;
}

static void find_chain(struct pd_inlines *inlines, const struct function *function,
		       uint64_t address)
{
	uint32_t id = PD_NO_ID;

	for (size_t i = function->spans.all.count; id == PD_NO_ID && i-- > 0;) {
		const struct pd_span *span = &function->spans.all.items[i];

		if (span->low <= address && address < span->high)
			id = span->id;
	}
	for (; id != PD_NO_ID; id = function->calls.items[id].caller)
		pd_vec_push(&inlines->chain, function->calls.items[id].die);
}

static int add_call_site(struct pd_buf *path, Dwarf_Die *root, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index, line;
	Dwarf_Files *files;
	const char *file;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &index) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
	    line > INT32_MAX || dwarf_getsrcfiles(root, &files, NULL) ||
	    !(file = dwarf_filesrc(files, index, NULL, NULL)))
		return 0;
	pd_add_source_path(path, root, file);
	return (int)line;
}

/* Where the frame that has `inner` calls inside it stands: at the next call, or at the address. */
static struct pd_str source_of(struct pd_inlines *inlines, const struct pd_span *unit,
			       uint64_t address, size_t inner)
{
	struct pd_buf *source = &inlines->source;
	int line;

	if (!inlines->settings->lines || !unit)
		return PD_STR("");
	source->len = 0;
	line = inner ? add_call_site(source, &inlines->index.roots.items[unit->id],
				     &inlines->chain.items[inner - 1])
		     : pd_units_line(&inlines->index, address, source);
	if (!line)
		return PD_STR("");
	pd_buf_printf(source, ":%d", line);
	return inlines->settings->form == PD_NAME_FULL ? pd_buf_str(source)
						       : pd_str_basename(pd_buf_str(source));
}

const char *pd_inlines_function(struct pd_inlines *inlines, uint64_t address)
{
	const struct pd_span *unit = pd_spans_at(&inlines->index.spans, address);
	struct function *function =
		unit ? function_at(unit_by_id(inlines, unit->id), address) : NULL;
	const char *name = function ? pd_die_name(&inlines->names, &function->die) : "";

	return *name ? name : NULL;
}

bool pd_inlines_has_rival_lines(struct pd_inlines *inlines, uint64_t address, uint64_t end)
{
	const struct pd_span *unit = pd_spans_at(&inlines->index.spans, address);
	uintptr_t endings = (uintptr_t)pd_map_get(&inlines->endings, end);
	size_t count;
	Dwarf_Lines *rows;
	Dwarf_Addr at;
	int line, last_line = -1;
	bool ends;

	if (endings)
		return endings > 1;
	if (!unit || dwarf_getsrclines(&inlines->index.roots.items[unit->id], &rows, &count))
		return false;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);

		if (dwarf_lineaddr(row, &at) || at != end || dwarf_lineendsequence(row, &ends) ||
		    !ends || dwarf_lineno(row, &line))
			continue;
		endings += line != last_line;
		last_line = line;
	}
	pd_map_put(&inlines->endings, end, (void *)PD_MAX(endings, 1));
	return endings > 1;
}

bool pd_inlines_answer(struct pd_inlines *inlines, uint64_t address, const char *name,
		       bool use_line_table, const struct pd_answer *answer)
{
	const struct pd_span *unit = pd_spans_at(&inlines->index.spans, address);
	struct function *function =
		unit ? function_at(unit_by_id(inlines, unit->id), address) : NULL;
	size_t inner;

	if (++inlines->answers % ANSWERS_BETWEEN_RELEASES == 0)
		pd_dwarf_release_pages(inlines->dwarf);
	if (!name && !(name = pd_inlines_function(inlines, address)))
		return false;
	inlines->chain.count = 0;
	if (function)
		find_chain(inlines, function, address);
	inner = inlines->chain.count;
	pd_answer_add(answer, pd_str(name),
		      source_of(inlines, inner || use_line_table ? unit : NULL, address, inner),
		      false);
	while (inlines->settings->inlines && inner--) {
		name = pd_die_name(&inlines->names, &inlines->chain.items[inner]);
		if (*name)
			pd_answer_add(answer, pd_str(name),
				      source_of(inlines, inner || use_line_table ? unit : NULL,
						address, inner),
				      true);
	}
	return true;
}

bool pd_inlines_are_settled(const struct pd_inlines *inlines)
{
	return inlines && !inlines->dwarf->missing_alternate && !inlines->met_skeleton;
}

static void free_unit(void *value)
{
	struct unit *unit = value;

	for (size_t i = 0; i < unit->functions.count; i++) {
		free(unit->functions.items[i].calls.items);
		free(unit->functions.items[i].spans.all.items);
	}
	free(unit->functions.items);
	free(unit->spans.all.items);
	free(unit);
}

void pd_inlines_close(struct pd_inlines *inlines)
{
	if (!inlines)
		return;
	pd_map_release(&inlines->units, free_unit);
	pd_map_release(&inlines->endings, NULL);
	pd_units_release(&inlines->index);
	pd_die_names_release(&inlines->names);
	pd_split_files_release(&inlines->split);
	pd_dwarf_close(inlines->dwarf);
	free(inlines->chain.items);
	pd_buf_release(&inlines->source);
	free(inlines);
}
