/* What to sample, and the events that this takes, as attributes for the kernel. */
#ifndef PD_SAMPLING_PLAN_H
#define PD_SAMPLING_PLAN_H

#include "event/list.h"
#include "perf/events.h"
#include "sampling/target.h"
#include "unwind/unwind.h"

#define PD_DEFAULT_BACKLOG (256 << 20)

enum pd_call_graph {
	PD_CALL_GRAPH_UNSET, /* auto, but none for tracepoints */
	PD_CALL_GRAPH_AUTO,
	PD_CALL_GRAPH_FP,
	PD_CALL_GRAPH_DWARF,
	PD_CALL_GRAPH_LBR,
	PD_CALL_GRAPH_NONE,
};

enum pd_blocked_time {
	PD_BLOCKED_IGNORED,
	PD_BLOCKED_OFF_CPU,
	PD_BLOCKED_WALL,
};

/* All zeroes asks for the defaults of pd-record(1). */
struct pd_sampling {
	struct pd_target target;
	bool no_inherit;

	struct pd_event_list events;
	uint64_t frequency, period;
	enum pd_call_graph call_graph;
	uint32_t stack_bytes; /* to copy with each sample */
	uint16_t max_frames;  /* for the kernel to walk */
	bool data_addresses, data_mappings, memory, branches;
	enum pd_blocked_time blocked;
	bool wakers;	     /* with that; their event is the last */
	size_t switch_event; /* with that, the index of context-switches; a clock follows for WALL
			      */

	/* If set, the frames of the processes that it lists are captured. The caller's. */
	struct pd_runtimes *runtimes;

	uint64_t ring_bytes, max_backlog;
	pd_warn_fn note; /* if set, it is told where less is recorded than was asked for */
};

enum pd_role {
	PD_ROLE_SAMPLES,
	PD_ROLE_SWITCHES,   /* its samples are the stacks of threads that leave the CPU */
	PD_ROLE_WALL_CLOCK, /* its samples are the running part of "wall" */
	PD_ROLE_WAKERS,	    /* its samples are the stacks of any tasks that wake others */
	PD_ROLE_LEADS,	    /* it only leads a group */
	PD_ROLE_TRACKS,	    /* it reports tasks and mappings */
};

struct pd_source {
	enum pd_role role;
	struct pd_event *event;
	struct pd_cpus cpus;
	bool sees_all; /* it is opened on the CPUs, whatever the target */
	PD_VEC(int) fds, fd_cpus;
	PD_VEC(uint64_t) ids;
	/* After pd_plan_settle: the event that its samples are written as, or NULL. */
	const struct pd_perf_event *shown;
};

struct pd_plan {
	struct pd_sampling *sampling;
	PD_VEC(struct pd_source) sources; /* one for each event, and then the tracker */
	struct pd_event tracker;
	struct pd_buf tracing_data;

	/* After pd_plan_settle. */
	struct pd_perf_events opened; /* one for each source, as the kernel has it */
	struct pd_perf_events shown;  /* as the output has them */
	PD_VEC(uint32_t) group_sizes; /* by shown event; 0 unless it leads */
	uint32_t lbr_depth;	      /* 0 if unknown */
};

/* Adds the default event if there is none, and defines the probes, which forks. */
int pd_plan_make(struct pd_plan *plan, struct pd_sampling *sampling, struct pd_error *err);

/* Call it once the events are open, and their attributes final. */
void pd_plan_settle(struct pd_plan *plan);

/* Whether the output gets this source's stacks as unwound addresses, not as they were sampled. */
bool pd_plan_unwinds(const struct pd_plan *plan, const struct pd_source *source);

enum pd_arch pd_plan_arch(void);

static inline struct pd_source *pd_plan_tracker(const struct pd_plan *plan)
{
	return &plan->sources.items[plan->sources.count - 1];
}

/* Whether it hears of tasks that are not part of the target. */
static inline bool pd_plan_tracks_more(const struct pd_plan *plan)
{
	const struct pd_target *target = &plan->sampling->target;

	return plan->sampling->wakers || target->cgroup ||
	       (target->scope == PD_SCOPE_CPUS && pd_selects(&target->selection));
}

void pd_plan_release(struct pd_plan *plan);

#endif
