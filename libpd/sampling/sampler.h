/* Samples a child, running tasks or whole CPUs, and gives the kernel's records one at a time.
 * t/workloads/libpd/sample-child.c is a whole program that uses it. */
#ifndef PD_SAMPLING_SAMPLER_H
#define PD_SAMPLING_SAMPLER_H

#include "sampling/cpu_reader.h"

/* All zeroes to start. */
struct pd_sampler {
	struct pd_plan plan; /* the caller makes it; plan.opened has the records' events */
	struct pd_rings rings;
	bool has_duplicates; /* a thread may have both inherited an event and been given its own */
	uint64_t dropped;    /* at the end: the samples for which the backlog had no room */
	/* If set, pd_sampler_next calls it before each wait, and waits no longer than the
	 * nanoseconds that it gives, unless 0. */
	uint64_t (*before_wait)(void *context);
	void *context;

	struct pd_reading reading;
	PD_VEC(struct pd_cpu_reader) readers;
	size_t next_reader;
	struct pd_buf synthesized; /* records that go before the readers' */
	size_t synthesized_at;
	bool next_is_captured; /* the synthesized sample that comes next */
	struct pd_capture *capture;
	struct pd_arena lasting;
	bool lost_mappings;
	struct pd_map reread; /* since then: the pids whose mappings were read again */
	uint64_t round_began, round_due, taken; /* the last counts this round's records */
	bool is_quiet;
	enum {
		PD_ROUND_RUNS,
		PD_ROUND_REQUESTED,
		PD_ROUND_ANSWERED,
		PD_ROUND_LAST
	} state;
	atomic_bool ending;
};

/* Open the plan's events, disabled. `workload` is the held child, if the target is that. Close the
 * sampler even after a failure. */
int pd_sampler_open(struct pd_sampler *sampler, pid_t workload, struct pd_error *err);

/* Start a thread for each CPU, and enable the events; a workload's start at its exec. */
int pd_sampler_start(struct pd_sampler *sampler, struct pd_error *err);

/* Wait for a record; false after the last. First come those for what was running already. Records
 * are not in time order, but after a FINISHED_ROUND none is older than those before the one before.
 * Each stays in place until the second FINISHED_ROUND after it has been dealt with. */
bool pd_sampler_next(struct pd_sampler *sampler, struct pd_perf_record *record);

/* Another thread may call these two. After the second, pd_sampler_next gives what is left. */
void pd_sampler_disable(struct pd_sampler *sampler);
void pd_sampler_end(struct pd_sampler *sampler);

/* Releases the plan too. */
void pd_sampler_close(struct pd_sampler *sampler);

#endif
