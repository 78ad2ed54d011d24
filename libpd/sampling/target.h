/* What to measure, as -a, -C, -p and -t choose it. With none of them it is the workload; with one,
 * a workload only says for how long. */
#ifndef PD_SAMPLING_TARGET_H
#define PD_SAMPLING_TARGET_H

#include "procfs/cpus.h"
#include "procfs/tasks.h"

enum pd_scope {
	PD_SCOPE_WORKLOAD,
	PD_SCOPE_TASKS, /* -p or -t; -C then narrows them to those CPUs */
	PD_SCOPE_CPUS,	/* -a or -C: whatever runs there */
};

/* All zeroes to start. */
struct pd_target {
	bool all, some_cpus; /* -a and -C were given */
	pd_task_ids pids, tids;

	/* Set by pd_target_settle. */
	enum pd_scope scope;
	struct pd_cpus online;
	struct pd_cpus cpus; /* those of -C, else all that are online */
};

/* Take option 'a', 'C', 'p' or 't'. This and the next return 0, or -1 with *err set. */
int pd_target_option(struct pd_target *target, int letter, const char *argument,
		     struct pd_error *err);

/* Check the options against each other and the machine, once all are taken. */
int pd_target_settle(struct pd_target *target, bool has_workload, struct pd_error *err);

/* Append the threads that -p and -t mean at this moment, each once. */
void pd_target_threads(const struct pd_target *target, pd_task_ids *tids);

/* Whether the scope is PD_SCOPE_TASKS and they have all ended. Nothing signals that: ask on a
 * timer. */
bool pd_target_ended(const struct pd_target *target);

#endif
