/* The forms of output. Each writes to standard output. `limit` is the most functions to list, and
 * `gate` is NULL without --fail-above. */
#ifndef DIFF_PRINT_H
#define DIFF_PRINT_H

#include "cmd/diff/gate.h"

struct listing {
	size_t limit;
	bool all;    /* every function, not the highlights */
	bool sorted; /* in the comparison's order, not the likeliest cause first */
	bool markdown;
};

void print_report(const struct comparison *comparison, const struct gate *gate,
		  const struct listing *listing);
void print_tsv(const struct comparison *comparison, size_t limit);
void print_json(const struct comparison *comparison, const struct gate *gate, size_t limit);

/* "STACK BEFORE AFTER", sorted by bytes. */
void print_folded(const struct runs *runs);

#endif
