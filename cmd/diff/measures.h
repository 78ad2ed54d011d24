/* Each function's weight, run by run. */
#ifndef DIFF_MEASURES_H
#define DIFF_MEASURES_H

#include "cmd/diff/runs.h"
#include "cmd/diff/statistics.h"

/* A value for each run: a weight, or with `normalize` a percentage. */
struct measure {
	struct series total[SIDES], self[SIDES];
	double products; /* of the pairs' deviations from the two means of the total */
	uint32_t class;	 /* the same for just those functions whose totals are equal in every run */
};

/* free(functions) releases it. */
struct measures {
	struct measure whole, elapsed, blocked,
		*functions; /* a time has no values unless all runs have it */
	size_t function_count;
	pd_weight grain; /* divides every weight: that of one sample, if all weigh the same */
};

struct measures measures_take(const struct runs *runs);

#endif
