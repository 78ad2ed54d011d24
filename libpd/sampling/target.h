/* What to measure, as -a, -C, -p, -t, -G, -u and --comm choose it. With none of them it is the
 * workload; with one, a workload only says for how long. */
#ifndef PD_SAMPLING_TARGET_H
#define PD_SAMPLING_TARGET_H

#include "procfs/cpus.h"
#include "procfs/tasks.h"
#include "sampling/selection.h"

enum pd_scope {
	PD_SCOPE_WORKLOAD,
	PD_SCOPE_TASKS, /* each thread gets events; -C then narrows them to those CPUs */
	PD_SCOPE_CPUS,	/* whatever runs there, or of that what is in the cgroup */
};

/* All zeroes to start. */
struct pd_target {
	bool all, some_cpus, children; /* -a, -C and --children were given */
	pd_task_ids pids, tids;
	struct pd_selection selection;
	char *cgroup; /* its folder, or NULL */
	int cgroup_fd;
	bool can_filter; /* the caller can drop the samples that the selection does not take */
	pd_warn_fn note; /* may be NULL */

	/* Set by pd_target_settle. */
	enum pd_scope scope;
	struct pd_cpus online;
	struct pd_cpus cpus; /* those of -C, else all that are online */
};

enum {
	PD_OPTION_CHILDREN = 0x4000,
	PD_OPTION_COMM
};

/* Rows for a command's table of struct pd_option. */
/* clang-format off */
#define PD_SELECTION_OPTIONS \
	{ PD_OPTION_CHILDREN, "children", NULL, "add the running descendants of -p" }, \
	{ PD_OPTION_COMM, "comm", "NAMES", "take the processes of these names, also later ones" }, \
	{ 'u', "uid", "USER", "take this user's processes, also later ones" }, \
	{ 'G', "cgroup", "CGROUP", "take this cgroup, systemd unit or container" }
/* clang-format on */

/* Take one of those options, or 'a', 'C', 'p' or 't'. This and the next return 0, or -1 with *err
 * set. */
int pd_target_option(struct pd_target *target, int key, const char *argument, struct pd_error *err);

/* Check the options against each other and the machine, once all are taken. */
int pd_target_settle(struct pd_target *target, bool has_workload, struct pd_error *err);

/* Append the processes, or the threads, that the options mean at this moment, each once. -a and -C
 * mean none, and -t no process. */
void pd_target_processes(const struct pd_target *target, pd_task_ids *pids);
void pd_target_threads(const struct pd_target *target, pd_task_ids *tids);

/* Whether the tasks that were named have all ended, or the cgroup is gone. Nothing signals that:
 * ask on a timer. */
bool pd_target_ended(const struct pd_target *target);

#endif
