/* One section of call-frame information. libdw makes room for whatever register number it meets, up
 * to 2 GB, so each entry is checked before libdw sees it. */
#ifndef PD_UNWIND_TABLE_H
#define PD_UNWIND_TABLE_H

#include <elfutils/libdw.h>

#include "elf/file.h"

/* All zeroes is a table with nothing in it. */
struct pd_frame_table {
	Dwarf_CFI *cfi;
	const struct pd_elf *binary;
	struct pd_str bytes;
	bool is_eh_frame;
	/* .eh_frame_hdr's pairs of a function and its entry, each counted from `index_base`. */
	struct pd_str index;
	uint64_t index_base, address;
};

/* A table that is damaged is left empty. The caller still owns `cfi`, which may be NULL. */
void pd_frame_table_of_eh_frame(struct pd_frame_table *table, const struct pd_elf *binary,
				Dwarf_CFI *cfi);
void pd_frame_table_of_debug_frame(struct pd_frame_table *table, const struct pd_elf *binary,
				   struct pd_str bytes, Dwarf_CFI *cfi);

/* The row for an address, for free(); or NULL. */
Dwarf_Frame *pd_frame_table_row(const struct pd_frame_table *table, uint64_t address);

#endif
