/* The names in one program, library or kernel image, by the addresses that it was linked at. */
#ifndef PD_SYMBOLS_NAMES_IN_FILE_H
#define PD_SYMBOLS_NAMES_IN_FILE_H

#include "base/table.h"
#include "elf/go_table.h"
#include "symbols/lookup.h"
#include "symbols/symbols.h"

/* Zero it, set the first three members, then fill and sort the symbols. */
struct image {
	const struct pd_naming *settings;
	const char *path;	    /* as recorded */
	const struct pd_elf *debug; /* or NULL */
	struct pd_symbols symbols;
	bool has_go_table; /* which is for a stripped Go program */
	struct pd_go_table go_table;

	struct pd_map demangled; /* by symbol */
	struct pd_buf scratch;
	struct pd_inlines *inlines;
	bool sought_inlines;
};

/* False, with nothing added, if the address has no name. */
bool image_answer(struct image *image, uint64_t address, const struct pd_answer *answer);

void image_release(struct image *image);

#endif
