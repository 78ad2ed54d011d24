/* The command being measured. It is forked and held, so that events can be opened on its pid with
 * enable_on_exec, and then let go. If the caller dies or exits first, even by SIGKILL, a watchdog
 * process ends the command and its descendants. */
#ifndef PD_SAMPLING_WORKLOAD_H
#define PD_SAMPLING_WORKLOAD_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/error.h"

struct pd_workload {
	pid_t pid;
	bool ended;
	/* Once it has ended: */
	int status; /* as a shell gives it: 128 + N after signal N, 127 if missing, 126 if refused
		     */
	int signal; /* that killed it, or 0 */
	struct rusage usage;

	const char *name;
	pid_t watchdog;
	int gate, leash; /* sockets to the held child and to the watchdog */
	bool adopts;	 /* every child of the caller is the workload's */
};

/* Call it before starting threads or opening events. This and the next return 0, or -1 with *err
 * set. */
int pd_workload_fork(struct pd_workload *workload, char *const *argv, bool stdout_to_stderr,
		     struct pd_error *err);

/* Let it exec. If that fails it has ended, with status 127 or 126. */
int pd_workload_start(struct pd_workload *workload, struct pd_error *err);

/* Whether it has ended. Does not block: ask whenever sampling/signals.h wakes you. */
bool pd_workload_poll(struct pd_workload *workload);

/* For a measurement that is cut short. End it and its descendants: SIGTERM, then SIGKILL after
 * three seconds. Being stopped so, or by Ctrl-C, is no failure: its status is then 0. */
void pd_workload_stop(struct pd_workload *workload);

/* Say in *err how it failed, if it did, and return its status. */
int pd_workload_verdict(const struct pd_workload *workload, struct pd_error *err);

#endif
