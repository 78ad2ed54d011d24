/* The function at an address and the calls inlined into it there, from DWARF. A unit is read when
 * an address first falls in it, and so is a function. */
#ifndef PD_SYMBOLS_INLINES_H
#define PD_SYMBOLS_INLINES_H

#include "elf/dwarf.h"
#include "symbols/lookup.h"

struct inlines;

/* NULL if the file has no usable DWARF. The path is the recorded one. All must outlive the result.
 */
struct inlines *inlines_open(const char *path, const struct pd_elf *debug,
			     const struct settings *settings);
void inlines_close(struct inlines *inlines);

/* Answer with the frames that the settings ask for. The outermost has that name, or the one in the
 * DWARF if that is NULL. False, with nothing added, if it then has no name. */
bool inlines_answer(struct inlines *inlines, uint64_t address, const char *name,
		    const struct answer *answer);

#endif
