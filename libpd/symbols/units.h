/* A file's DWARF compilation units by address, and their line tables. Of a unit that no address
 * asks for, only the first entry is read. */
#ifndef PD_SYMBOLS_UNITS_H
#define PD_SYMBOLS_UNITS_H

#include "elf/dwarf.h"
#include "symbols/spans.h"

struct pd_units {
	PD_VEC(Dwarf_Die) roots; /* by id; with split DWARF, the skeletons */
	struct pd_spans spans;
};

/* The handle must outlive the index. */
void pd_units_index(struct pd_units *units, const struct pd_dwarf *dwarf);
void pd_units_release(struct pd_units *units);

/* The line of the code at an address, in the innermost inlined function, with the whole path of its
 * file appended to *path; or 0, with nothing appended. Needs PD_DWARF_LINES. */
int pd_units_line(const struct pd_units *units, uint64_t address, struct pd_buf *path);

/* Append the whole path of a file that a unit's line table names. */
void pd_add_source_path(struct pd_buf *path, Dwarf_Die *root, const char *file);

#endif
