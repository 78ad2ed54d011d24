/* Compressed debug sections. A large one is inflated once, into the store, and mapped from there:
 * later runs neither wait for it nor hold it in memory. */
#ifndef PD_ELF_INFLATED_H
#define PD_ELF_INFLATED_H

#include "elf/dwarf.h"

/* Fill `out` with the section's `size` bytes. False if they are damaged. */
bool pd_inflate_section(const struct pd_dwarf_section *section, char *out);

/* For each section that has `stored` set, map its bytes over the whole pages at its offset in the
 * image. Where that fails, as with no room in the store, `stored` is cleared. */
void pd_map_inflated(const struct pd_elf *file, struct pd_dwarf_section *sections, size_t count,
		     char *image);

#endif
