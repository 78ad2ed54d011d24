#include "symbols/object.h"

#include "symbols/inlines.h"

bool pd_symbols_of_object(struct pd_symbols *symbols, struct pd_object *object)
{
	struct pd_elf *binary = pd_object_binary(object), *debug = pd_object_debug(object);
	bool complete = debug && pd_symbols_add_elf(symbols, debug->elf);

	if (binary && binary != debug && !complete)
		complete = pd_symbols_add_elf(symbols, binary->elf);
	if (!complete && pd_object_mini_debug(object))
		complete = pd_symbols_add_elf(symbols, pd_object_mini_debug(object)->elf);
	if (binary)
		pd_symbols_add_plt(symbols, binary->elf);
	pd_symbols_sort(symbols);
	if (binary)
		pd_symbols_bound_labels(symbols, binary);
	return complete;
}

static const char *name_of(struct pd_object_names *names, const struct pd_symbol *symbol)
{
	char *name;

	if (!symbol)
		return NULL;
	name = pd_map_get(&names->demangled, (uintptr_t)symbol);
	if (!name) {
		names->scratch.len = 0;
		pd_add_demangled(&names->scratch, pd_str(symbol->name), names->settings->form);
		name = pd_arena_copy(&names->symbols.names, names->scratch.ptr, names->scratch.len);
		pd_map_put(&names->demangled, (uintptr_t)symbol, name);
	}
	return *name ? name : NULL;
}

static struct pd_inlines *inlines_of(struct pd_object_names *names)
{
	if (!names->sought_inlines && names->debug && names->debug->has_dwarf)
		names->inlines = pd_inlines_open(names->object, names->debug, names->settings);
	names->sought_inlines = true;
	return names->inlines;
}

static bool answer_from_go_table(const struct pd_object_names *names, uint64_t address,
				 const struct pd_answer *answer)
{
	struct pd_go_function function;

	if (!names->has_go_table || !pd_go_function_at(&names->go_table, address, &function) ||
	    !function.name.len)
		return false;
	pd_answer_add_symbol(answer, function.name, names->settings->form);
	return true;
}

/* "parse.cold" and "parse.constprop.0" are code of parse. */
static bool is_code_of(const char *symbol, const char *function)
{
	size_t len = strlen(function);

	return symbol && !strncmp(symbol, function, len) &&
	       (!symbol[len] || symbol[len] == '.' ||
		pd_str_starts(pd_str(symbol + len), " [clone "));
}

/* As __libc_malloc is of malloc, and _IO_new_file_write of _IO_file_write@@GLIBC_2.2.5. */
static bool is_private_alias(const char *name, const struct pd_symbol *of)
{
	return *name == '_' && !strchr(name, ':') &&
	       (*of->name != '_' || name[1] == '_' || strchr(of->name, '@'));
}

/* A linker may fold identical functions into one, with all their symbols. The debug information
 * then describes one of them, and its inlined calls belong under that name alone. */
static const char *described_alias(struct pd_object_names *names, const struct pd_symbol *symbol,
				   uint64_t address, bool *folded)
{
	const char *best = name_of(names, symbol), *described = NULL, *match = NULL;
	const struct pd_symbol *alias = NULL;
	size_t count = best ? pd_symbols_aliases(&names->symbols, symbol, &alias) : 0;
	bool differ = false;

	for (size_t i = 0; i < count && !differ; i++)
		differ = strcmp(alias[i].name, symbol->name) != 0;
	if (differ)
		described = pd_inlines_function(names->inlines, address);
	*folded =
		differ && names->settings->lines &&
		pd_inlines_has_rival_lines(names->inlines, address, symbol->address + symbol->size);
	if (!described || is_code_of(best, described) || is_private_alias(described, symbol))
		return best;
	for (size_t i = 0; i < count && !match; i++)
		if (is_code_of(name_of(names, &alias[i]), described))
			match = name_of(names, &alias[i]);
	return match ? match : best;
}

bool pd_object_names_answer(struct pd_object_names *names, uint64_t address,
			    const struct pd_answer *answer)
{
	const struct pd_symbol *symbol = pd_symbols_at(&names->symbols, address);
	const char *function = name_of(names, symbol);
	bool folded;

	if ((!function || names->settings->inlines || names->settings->lines) &&
	    inlines_of(names)) {
		function = described_alias(names, symbol, address, &folded);
		return pd_inlines_answer(names->inlines, address, function, !folded, answer);
	}
	if (!function)
		return answer_from_go_table(names, address, answer);
	pd_answer_add(answer, pd_str(function), PD_STR(""), false);
	return true;
}

void pd_object_names_release(struct pd_object_names *names)
{
	pd_inlines_close(names->inlines);
	pd_symbols_release(&names->symbols);
	pd_map_release(&names->demangled, NULL);
	pd_buf_release(&names->scratch);
	*names = (struct pd_object_names){ 0 };
}
