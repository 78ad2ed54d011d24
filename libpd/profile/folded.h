/* The one writer of folded stacks. Lines are kept, sorted and merged as lists of small numbers, so
 * their text, which is far larger, is never held. */
#ifndef PD_PROFILE_FOLDED_H
#define PD_PROFILE_FOLDED_H

#include "profile/stacks.h"

struct pd_folded_line {
	pd_weight weight;
	uint32_t *names;
	uint32_t depth;
};

/* Set the options, and zero the rest. */
struct pd_folded {
	bool two_counts;       /* before and after, for a differential graph */
	bool keep_leaf_blanks; /* as stackcollapse-perf.pl does */

	struct pd_strings names;
	PD_VEC(struct pd_folded_line) lines;
	PD_VEC(pd_weight) before; /* by line */
	struct pd_arena arena;
	struct pd_buf text;
};

/* The id of a frame's name as folded text spells it: ';' becomes ':', and a line end a space. */
uint32_t pd_folded_name(struct pd_folded *folded, const struct pd_frame *frame, bool with_object);

/* Add a line, and return the place for the ids of its names, root first. The depth may be 0. */
uint32_t *pd_folded_add(struct pd_folded *folded, uint32_t depth, pd_weight before,
			pd_weight weight);

/* Write the lines to standard output in byte order, with equal ones summed, and release all. */
void pd_folded_print(struct pd_folded *folded);

#endif
