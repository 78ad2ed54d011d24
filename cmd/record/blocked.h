/* Time off the CPU. The stack that a thread leaves the CPU with is held until it is back, and then
 * becomes a sample that weighs the time between. */
#ifndef PD_RECORD_BLOCKED_H
#define PD_RECORD_BLOCKED_H

#include "resolve/resolved.h"

/* Set the first three and zero the rest. */
struct blocked {
	bool counts_preempted; /* a thread that waits for a CPU, as well as one that is blocked */
	void (*emit)(void *context, const struct pd_resolved *sample);
	void *context;

	struct pd_map threads;
	uint64_t next_sweep;
};

/* These two take samples of context switches, and all other records, in time order. */
void blocked_add_sample(struct blocked *blocked, const struct pd_resolved *sample);
void blocked_add_record(struct blocked *blocked, const struct pd_perf_event *event,
			const struct pd_perf_record *record);

/* Emit the threads that are still away at this time, and release everything. */
void blocked_finish(struct blocked *blocked, uint64_t time);

#endif
