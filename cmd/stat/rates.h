/* The figure that makes sense of a count: CPUs utilized, instructions per cycle, a miss rate. */
#ifndef PD_STAT_RATES_H
#define PD_STAT_RATES_H

#include "cmd/stat/results.h"

struct rate {
	double value;
	const char *unit; /* NULL if there is no rate; it starts with "% " for a share */
};

struct rate rate_of(const struct results *results, const struct row *row);

#endif
