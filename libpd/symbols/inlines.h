/* The function at an address and the calls inlined into it there, from DWARF. A unit is read when
 * an address first falls in it, and so is a function. */
#ifndef PD_SYMBOLS_INLINES_H
#define PD_SYMBOLS_INLINES_H

#include "elf/object.h"
#include "symbols/lookup.h"

struct pd_inlines;

/* NULL if the file has no usable DWARF. All must outlive the result.
 */
struct pd_inlines *pd_inlines_open(const struct pd_object *object, const struct pd_elf *debug,
				   const struct pd_naming *settings);
void pd_inlines_close(struct pd_inlines *inlines);

/* The name of the function whose entry covers an address, or NULL. */
const char *pd_inlines_function(struct pd_inlines *inlines, uint64_t address);

/* Whether the line table describes the code from an address up to `end` more than once. */
bool pd_inlines_has_rival_lines(struct pd_inlines *inlines, uint64_t address, uint64_t end);

/* Answer with the frames that the settings ask for. The outermost has that name, or the one in the
 * DWARF if that is NULL. False, with nothing added, if it then has no name. The innermost gets its
 * line only with `use_line_table`. */
bool pd_inlines_answer(struct pd_inlines *inlines, uint64_t address, const char *name,
		       bool use_line_table, const struct pd_answer *answer);

/* Whether the answers so far depend only on the debug file and its dwz file, and earned no warning.
 * False for NULL. */
bool pd_inlines_are_settled(const struct pd_inlines *inlines);

#endif
