/* The names in one program, library or kernel image, by the addresses that it was linked at. */
#ifndef PD_SYMBOLS_OBJECT_H
#define PD_SYMBOLS_OBJECT_H

#include "base/table.h"
#include "elf/go_table.h"
#include "elf/object.h"
#include "symbols/lookup.h"
#include "symbols/symbols.h"

/* Add the functions of the binary, its debug file, its MiniDebugInfo and its PLT, and sort. Returns
 * whether any of the files has a whole symbol table. */
bool pd_symbols_of_object(struct pd_symbols *symbols, struct pd_object *object);

/* Zero it, set the first three members, then fill and sort the symbols. */
struct pd_object_names {
	const struct pd_naming *settings;
	const struct pd_object *object;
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
bool pd_object_names_answer(struct pd_object_names *names, uint64_t address,
			    const struct pd_answer *answer);
void pd_object_names_release(struct pd_object_names *names);

#endif
