/* The few rows that tell a person what changed. */
#ifndef DIFF_HIGHLIGHTS_H
#define DIFF_HIGHLIGHTS_H

#include "cmd/diff/gate.h"

struct highlights {
	const struct row **items;
	size_t count, capacity;
};

/* The gate's culprit, if any, then the likeliest causes of change. Rows that are all noise are left
 * out, and so are those whose change lies in the stacks of an earlier one, unless it is in their
 * own code. The gate may be NULL. The caller frees the items. */
struct highlights find_highlights(const struct comparison *comparison, const struct gate *gate,
				  size_t limit);

#endif
