/* Picks the heaviest of many samples. Their lines wait in a temporary file, so each costs eight
 * bytes of memory. */
#ifndef PD_SPAN_SLOWEST_H
#define PD_SPAN_SLOWEST_H

#include <stdio.h>

#include "base/error.h"
#include "text/sample.h"

/* All zeroes is empty. */
struct pd_slowest {
	FILE *file;
	PD_VEC(uint64_t) weights;
	uint64_t least, ties; /* the last weight that is picked, and how often */
	size_t read;
	struct pd_buf line;
};

int pd_slowest_add(struct pd_slowest *slowest, const struct pd_sample *sample,
		   struct pd_error *err);
/* After the last sample. Of equal ones, the first are picked. */
int pd_slowest_pick(struct pd_slowest *slowest, size_t count, struct pd_error *err);
/* Append the next line that was picked, in the order given: 1, 0 at the end, or -1. */
int pd_slowest_next(struct pd_slowest *slowest, struct pd_buf *out, struct pd_error *err);
void pd_slowest_release(struct pd_slowest *slowest);

#endif
