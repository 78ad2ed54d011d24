/* The stacks that pass through some functions, and how much of each function's change lies in
 * those. */
#ifndef DIFF_COVER_H
#define DIFF_COVER_H

#include "cmd/diff/runs.h"

struct cover {
	double *change; /* by function */
	uint32_t *last_entry;
	bool *has_entry;
};

/* It starts with no stacks. */
struct cover cover_make(const struct runs *runs);
void cover_add(struct cover *cover, const struct runs *runs, uint32_t function);
void cover_release(struct cover *cover);

#endif
