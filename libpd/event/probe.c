#include "event/probe.h"

#include <ctype.h>
#include <inttypes.h>

#include "elf/dwarf.h"
#include "event/binary.h"
#include "event/nearest.h"
#include "event/prototype.h"
#include "event/usdt.h"
#include "symbols/object.h"

struct planner {
	struct pd_probes *probes;
	size_t first; /* of the probes that this text has added */
	bool returns;
	struct pd_str target; /* FUNCTION, or PROVIDER:NAME */
	bool has_types;
	struct pd_prototype typed;
	struct pd_binary binary;
	struct pd_buf site, fields;
	struct pd_error *err;
};

/* Where a function's integer arguments are at its entry, and its result at its return. */
struct convention {
	const char *arguments[PD_MAX_ARGUMENTS];
	const char *result;
};

/* Hand the site that has been written to the probe with the same fields. */
static struct pd_probe *finish_site(struct planner *planner)
{
	const char *fields = pd_buf_cstr(&planner->fields);
	size_t at = planner->first;
	struct pd_probe *probe;

	while (at < planner->probes->all.count &&
	       strcmp(planner->probes->all.items[at]->fields, fields))
		at++;
	if (at == planner->probes->all.count) {
		probe = pd_alloc(1, sizeof(*probe));
		probe->path = planner->binary.file ? pd_strdup(planner->binary.object->path) : NULL;
		probe->returns = planner->returns;
		probe->fields = pd_strdup(fields);
		pd_vec_push(&planner->probes->all, probe);
	}
	probe = planner->probes->all.items[at];
	pd_vec_push(&probe->sites.all, pd_strdup(pd_buf_cstr(&planner->site)));
	planner->site.len = planner->fields.len = 0;
	return probe;
}

static void add_fetch(struct planner *planner, const char *key, const char *from, const char *type)
{
	if (!from || !type)
		return;
	if (!strcmp(type, "string"))
		pd_buf_printf(&planner->site, " %s=+0(%s):string", key, from);
	else
		pd_buf_printf(&planner->site, " %s=%s:%s", key, from, type);
	pd_buf_printf(&planner->fields, " %s:%s", key, type);
}

static void finish_function(struct planner *planner, const struct convention *convention,
			    const struct pd_prototype *prototype)
{
	if (planner->returns)
		add_fetch(planner, "retval", convention->result, prototype->result);
	for (size_t i = 0; i < prototype->count && !planner->returns; i++) {
		char *key = pd_format("arg%u", prototype->arguments[i].position);

		add_fetch(planner, key, convention->arguments[i], prototype->arguments[i].type);
		free(key);
	}
	finish_site(planner);
}

static int plan_kernel_function(struct planner *planner)
{
	static const struct convention any_kernel = {
		{ "$arg1", "$arg2", "$arg3", "$arg4", "$arg5", "$arg6" }, "$retval"
	};
	struct pd_str name = planner->target;

	for (size_t i = 0; i < name.len; i++)
		if (!(i ? isalnum : isalpha)((unsigned char)name.ptr[i]) &&
		    !strchr("_.", name.ptr[i]))
			return pd_fail(planner->err, "'%.*s' is not a function's name",
				       PD_STR_ARG(name));
	pd_buf_add_str(&planner->site, name);
	finish_function(planner, &any_kernel, &planner->typed);
	return 0;
}

static bool is_go(const struct pd_elf *file)
{
	return pd_elf_section_bytes(file, ".go.buildinfo").ptr != NULL;
}

static const struct convention *convention_of(const struct pd_elf *file)
{
	static const struct convention x86_64 = { { "%di", "%si", "%dx", "%cx", "%r8", "%r9" },
						  "$retval" },
				       go_x86_64 = { { "%ax", "%bx", "%cx", "%di", "%si", "%r8" },
						     NULL },
				       aarch64 = { { "%x0", "%x1", "%x2", "%x3", "%x4", "%x5" },
						   "$retval" },
				       unknown = { { NULL }, NULL };

	if (file->header.e_machine == EM_X86_64)
		return is_go(file) ? &go_x86_64 : &x86_64;
	return file->header.e_machine == EM_AARCH64 ? &aarch64 : &unknown;
}

typedef PD_VEC(const struct pd_symbol *) symbol_list;

/* Aliases, and a symbol that two tables have, count once. */
static void find_functions(struct pd_str wanted, const struct pd_symbols *symbols,
			   symbol_list *found)
{
	struct pd_buf buffer = { 0 };

	for (size_t i = 0; i < symbols->all.count; i++) {
		const struct pd_symbol *symbol = &symbols->all.items[i];
		const char *name = pd_probe_name(&buffer, symbol);

		if (name && (pd_str_is(wanted, name) || pd_str_is(wanted, symbol->name)) &&
		    (!found->count || found->items[found->count - 1]->address != symbol->address))
			pd_vec_push(found, symbol);
	}
	pd_buf_release(&buffer);
}

static int refuse_function(struct planner *planner, const struct pd_symbols *symbols, bool stripped)
{
	struct pd_nearest nearest = { .typed = planner->target };
	struct pd_buf name = { 0 };

	for (size_t i = 0; i < symbols->all.count; i++)
		if (pd_probe_name(&name, &symbols->all.items[i]))
			pd_nearest_offer(&nearest, name.ptr);
	pd_buf_release(&name);
	pd_error_set(planner->err, 0, "%s%s has no such function", planner->binary.object->path,
		     stripped ? " is stripped, and" : "");
	return pd_nearest_advise(&nearest, planner->err,
				 "pd-list BINARY shows those that were not inlined");
}

static int add_function(struct planner *planner, const struct pd_symbol *symbol,
			const struct pd_units *units)
{
	struct pd_prototype prototype = planner->typed;
	uint64_t offset;

	if (symbol->indirect)
		return pd_fail(planner->err, "this function only chooses one for the CPU (it is an "
					     "ifunc); probe the one that a profile shows");
	if (!pd_elf_offset(planner->binary.file, symbol->address, &offset))
		return pd_fail(planner->err, "%s does not hold the function's code",
			       planner->binary.object->path);
	/* A compiler's clone, such as parse.isra.0, does not keep the declared parameters. */
	if (units && !strchr(symbol->name, '.'))
		prototype = pd_prototype_at(units, symbol->address);
	pd_buf_printf(&planner->site, "0x%" PRIx64, offset);
	finish_function(planner, convention_of(planner->binary.file), &prototype);
	return 0;
}

static int add_functions(struct planner *planner, const symbol_list *functions)
{
	struct pd_object *object = planner->binary.object;
	struct pd_elf *debug = planner->has_types ? NULL : pd_object_debug(object);
	struct pd_dwarf *dwarf =
		debug ? pd_dwarf_open(debug, PD_DWARF_UNITS, object->search) : NULL;
	struct pd_units units = { 0 };
	int status = 0;

	if (dwarf)
		pd_units_index(&units, dwarf);
	for (size_t i = 0; i < functions->count && status == 0; i++)
		status = add_function(planner, functions->items[i], dwarf ? &units : NULL);
	pd_units_release(&units);
	if (dwarf)
		pd_dwarf_close(dwarf);
	return status;
}

static int plan_user_function(struct planner *planner)
{
	struct pd_symbols symbols = { 0 };
	symbol_list functions = { 0 };
	bool stripped;
	int status;

	if (planner->returns && is_go(planner->binary.file))
		return pd_fail(planner->err, "a return probe would crash a Go program, which moves "
					     "its stacks; use uprobe:");
	stripped = !pd_symbols_of_object(&symbols, planner->binary.object);
	find_functions(planner->target, &symbols, &functions);
	status = functions.count ? add_functions(planner, &functions)
				 : refuse_function(planner, &symbols, stripped);
	free(functions.items);
	pd_symbols_release(&symbols);
	return status;
}

static void add_usdt(struct planner *planner, const struct pd_usdt *usdt)
{
	const struct pd_elf *file = planner->binary.file;
	uint64_t offset, semaphore;
	bool whole;

	/* A note outlives code that the linker dropped. */
	if (!usdt->address || !pd_elf_offset(file, usdt->address, &offset))
		return;
	pd_buf_printf(&planner->site, "0x%" PRIx64, offset);
	if (usdt->semaphore && pd_elf_offset(file, usdt->semaphore, &semaphore))
		pd_buf_printf(&planner->site, "(0x%" PRIx64 ")", semaphore);
	whole = pd_add_usdt_fetches(&planner->site, &planner->fields, usdt, file, offset,
				    planner->has_types ? &planner->typed
						       : &(struct pd_prototype){ 0 });
	finish_site(planner)->lacks_arguments |= !whole;
}

static int plan_usdt(struct planner *planner)
{
	struct pd_nearest nearest = { .typed = planner->target };
	pd_usdts usdts = { 0 };
	struct pd_buf name = { 0 };

	pd_usdts_read(&usdts, planner->binary.file);
	for (size_t i = 0; i < usdts.count; i++) {
		name.len = 0;
		pd_buf_printf(&name, "%s:%s", usdts.items[i].provider, usdts.items[i].name);
		if (pd_str_equal(pd_buf_str(&name), planner->target))
			add_usdt(planner, &usdts.items[i]);
		else
			pd_nearest_offer(&nearest, pd_buf_cstr(&name));
	}
	pd_buf_release(&name);
	free(usdts.items);
	if (planner->probes->all.count > planner->first) {
		pd_nearest_release(&nearest);
		return 0;
	}
	pd_error_set(planner->err, 0, "%s has no such USDT probe", planner->binary.object->path);
	return pd_nearest_advise(&nearest, planner->err, "pd-list BINARY shows those that it has");
}

/* Take "(TYPE,...)" off the target. The "()" of a C++ operator is part of its name. */
static int take_types(struct planner *planner)
{
	struct pd_str *target = &planner->target;
	const char *open = memrchr(target->ptr, '(', target->len);
	const char *close = target->ptr + target->len - 1;

	planner->typed = pd_prototype_unknown();
	planner->has_types = open && *close == ')' && close > open + 1;
	if (!planner->has_types)
		return 0;
	*target = pd_str_between(target->ptr, open);
	if (pd_prototype_parse(&planner->typed, pd_str_between(open + 1, close), planner->err) < 0)
		return -1;
	if (planner->returns && planner->typed.count > 1)
		return pd_fail(planner->err, "a return probe takes one type, that of the result");
	return 0;
}

static int plan(struct planner *planner, const char *text)
{
	bool in_kernel = *text == 'k', is_usdt = !strncmp(text, "usdt:", 5);
	struct pd_str kind = { 0 }, binary = { 0 };
	char *path;
	int status;

	planner->target = pd_str(text);
	pd_str_split(&planner->target, ':', &kind);
	planner->returns = pd_str_ends(kind, "retprobe");
	if (!in_kernel)
		pd_str_split(&planner->target, ':', &binary);
	if (planner->target.len && take_types(planner) < 0)
		return -1;
	if (!planner->target.len || (!in_kernel && !binary.len))
		return pd_fail(planner->err, "expected %.*s:%s%s", PD_STR_ARG(kind),
			       in_kernel ? "" : "BINARY:", is_usdt ? "PROVIDER:NAME" : "FUNCTION");
	if (in_kernel)
		return plan_kernel_function(planner);
	path = pd_strndup(binary.ptr, binary.len);
	status = pd_binary_open(&planner->binary, path, planner->err);
	free(path);
	if (status < 0)
		return -1;
	return is_usdt ? plan_usdt(planner) : plan_user_function(planner);
}

int pd_probes_plan(struct pd_probes *probes, const char *text, struct pd_error *err)
{
	struct planner planner = { .probes = probes, .first = probes->all.count, .err = err };
	int status = plan(&planner, text);

	pd_binary_close(&planner.binary);
	pd_buf_release(&planner.site);
	pd_buf_release(&planner.fields);
	return status;
}

void pd_probes_release(struct pd_probes *probes)
{
	for (size_t i = 0; i < probes->all.count; i++) {
		struct pd_probe *probe = probes->all.items[i];

		free(probe->path);
		free(probe->fields);
		pd_names_release(&probe->sites);
		free(probe);
	}
	free(probes->all.items);
}
