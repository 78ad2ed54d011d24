/* Counts, scaled for multiplexing and averaged over runs. */
#ifndef PD_STAT_RESULTS_H
#define PD_STAT_RESULTS_H

#include "cmd/stat/counters.h"

/* A long double holds any 64-bit count exactly. All zeroes is empty. */
struct series {
	size_t runs;
	long double mean, squares;
};

void series_add(struct series *series, long double value);
/* The standard error of the mean, and that as a percentage of it. */
double series_error(const struct series *series);
double series_spread(const struct series *series);

/* One event, on one CPU or on all. */
struct row {
	const struct pd_event *event;
	int cpu; /* -1 for all */
	bool supported;
	struct series count; /* over the runs in which it was counted */
	struct series enabled, running;
};

/* Set per_cpu and zero the rest. Times are in seconds. */
struct results {
	bool per_cpu;
	PD_VEC(struct row) rows;
	PD_VEC(size_t) clocks; /* the rows that count time */
	struct series elapsed, user, system;
};

/* Add what the counters gained before their last read, as one more run. */
void results_add(struct results *results, const struct counters *counters, double elapsed);
void results_clear(struct results *results);

/* Whether it counts nanoseconds. */
bool is_clock(const struct pd_event *event);

/* For how much of the time it had a counter: 100 unless it was multiplexed. */
double row_running_percent(const struct row *row);

#endif
