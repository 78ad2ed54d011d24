/* Work that only moved: a function that was renamed, split off, inlined or no longer inlined. */
#ifndef DIFF_MOVES_H
#define DIFF_MOVES_H

#include "cmd/diff/comparison.h"

/* Give VERDICT_MOVED to the functions that gained such work, and to those that vanished for it. The
 * rows must have been judged. */
void find_moves(struct comparison *comparison);

#endif
