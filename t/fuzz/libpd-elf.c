/* What pd reads of an ELF file by itself: notes, links, compressed sections and MiniDebugInfo. */
#include "elf/dwarf.h"
#include "elf/object.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_search search = { .no_cache = true };
	struct pd_objects *set = pd_objects_new(&search);
	struct pd_object *object = pd_objects_get(set, PD_STR("[made-up]"), NULL);
	uint64_t address;

	object->binary = pd_elf_from_memory(memcpy(pd_alloc(size, 1), data, size), size, "");
	if (object->binary) {
		pd_object_debug(object);
		pd_object_mini_debug(object);
		pd_object_address(object, size / 2, &address);
		pd_elf_id(object->binary);
		pd_dwarf_close(
			pd_dwarf_open(object->binary, PD_DWARF_UNITS | PD_DWARF_LINES, &search));
	}
	pd_objects_free(set);
	return 0;
}
