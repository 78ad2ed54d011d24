/* Time off the CPU. The stack that a thread leaves the CPU with is held until it is back, and then
 * becomes a sample that weighs the time between. */
#ifndef PD_RECORD_BLOCKED_H
#define PD_RECORD_BLOCKED_H

#include "fields/tracepoint.h"
#include "resolve/resolved.h"
#include "sampling/plan.h"

struct code {
	uint64_t start, end;
};

struct blocked {
	bool counts_preempted; /* a thread that waits for a CPU, as well as one that is blocked */
	void (*emit)(void *context, const struct pd_resolved *sample);
	void *context;

	PD_VEC(struct code) io_waits; /* the kernel's functions for that */
	uint32_t woken_at;	      /* where the tid is in a wake-up's raw bytes */
	struct pd_map threads;
	uint64_t next_sweep;
	struct pd_buf fields;
};

void blocked_init(struct blocked *blocked, const struct pd_plan *plan,
		  const struct pd_formats *formats,
		  void (*emit)(void *context, const struct pd_resolved *sample), void *context);

/* Emit a sample of --wall's clock, marked as running. */
void blocked_add_running(struct blocked *blocked, const struct pd_resolved *sample);

/* Whether a sample of sched_waking ends a wait. If so it is emitted, weighing the time until then,
 * and the waiting thread's own sample will name it. */
bool blocked_is_woken_by(const struct blocked *blocked, const struct pd_perf_sample *waking);
void blocked_add_waker(struct blocked *blocked, const struct pd_resolved *waking);

/* These two take samples of context switches, and all other records, in time order. */
void blocked_add_sample(struct blocked *blocked, const struct pd_resolved *sample);
void blocked_add_record(struct blocked *blocked, const struct pd_perf_event *event,
			const struct pd_perf_record *record);

/* Emit the threads that are still away at this time, and release everything. */
void blocked_finish(struct blocked *blocked, uint64_t time);

#endif
