/* The times that each thread spent inside some spans. */
#ifndef PD_SPAN_INTERVALS_H
#define PD_SPAN_INTERVALS_H

#include "base/table.h"
#include "text/sample.h"

struct pd_interval {
	uint64_t start, end;
};

/* All zeroes is empty. */
struct pd_intervals {
	struct pd_strings threads;
	PD_VEC(PD_VEC(struct pd_interval)) by_thread;
};

/* A span's weight is its nanoseconds. False if it has no time or no thread. */
bool pd_intervals_add(struct pd_intervals *intervals, const struct pd_sample *span);
/* After the last span, and before the first question. */
void pd_intervals_sort(struct pd_intervals *intervals);
/* Both ends of a span are inside it. */
bool pd_intervals_hold(const struct pd_intervals *intervals, struct pd_str tid, uint64_t time);
void pd_intervals_release(struct pd_intervals *intervals);

#endif
