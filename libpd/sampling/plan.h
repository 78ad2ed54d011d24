/* The events to open: what the options ask for, as attributes for the kernel. */
#ifndef PD_SAMPLING_PLAN_H
#define PD_SAMPLING_PLAN_H

#include "cmd/record/options.h"
#include "perf/events.h"

enum role {
	ROLE_SAMPLES,
	ROLE_SWITCHES,	 /* its samples are the stacks of threads that leave the CPU */
	ROLE_WALL_CLOCK, /* its samples are the running part of "wall" */
	ROLE_LEADS,	 /* it is there for its group's sake */
	ROLE_TRACKS,	 /* it reports tasks and mappings */
};

struct source {
	enum role role;
	struct perf_event_attr attr;
	const char *name;
	const struct pd_event *asked;
	struct pd_cpus cpus;
	PD_VEC(int) fds;
	PD_VEC(uint64_t) ids;
	bool narrowed; /* to user mode, for want of permission */
	bool alone;    /* it did not fit its weak group */
	/* After plan_settle: what its samples are written as, or NULL. */
	const struct pd_perf_event *shown;
};

struct plan {
	const struct options *opt;
	PD_VEC(struct source) sources; /* in the order of opt->events, and then the tracker */
	struct pd_event tracker;
	struct pd_buf tracing_data;

	/* After plan_settle. */
	struct pd_perf_events opened; /* one for each source, as the kernel has it */
	struct pd_perf_events shown;  /* as the output has them; the id of each is its index + 1 */
};

/* Every event asks for these, so that all records but samples end alike. */
#define COMMON_SAMPLE_TYPE                                                                         \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU)

/* Adds the default event if there is none, and arms any probes. Exits on a fault. */
void plan_make(struct plan *plan, struct options *opt);

/* Once the events are open, and their attributes final. */
void plan_settle(struct plan *plan);

/* Whether the output gets this source's stacks as unwound addresses, not as they were sampled. */
bool plan_unwinds(const struct plan *plan, const struct source *source);

static inline struct source *plan_tracker(const struct plan *plan)
{
	return &plan->sources.items[plan->sources.count - 1];
}

#endif
