#include "symbols/object.h"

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
