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
	return complete;
}

static const char *function_at(struct pd_object_names *names, uint64_t address)
{
	const struct pd_symbol *symbol = pd_symbols_at(&names->symbols, address);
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
		names->inlines = pd_inlines_open(names->path, names->debug, names->settings);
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

bool pd_object_names_answer(struct pd_object_names *names, uint64_t address,
			    const struct pd_answer *answer)
{
	const char *function = function_at(names, address);

	if ((!function || names->settings->inlines || names->settings->lines) && inlines_of(names))
		return pd_inlines_answer(names->inlines, address, function, answer);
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
