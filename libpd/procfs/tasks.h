/* The processes and threads that /proc shows. */
#ifndef PD_PROCFS_TASKS_H
#define PD_PROCFS_TASKS_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/alloc.h"

/* All zeroes is empty; free(ids.items) releases it. */
typedef PD_VEC(pid_t) pd_task_ids;

struct pd_task_status {
	pid_t pid, parent;
	char state; /* as ps shows it: R, S, D, Z and so on */
};

/* These append. A process that has gone has no threads. */
void pd_list_processes(pd_task_ids *pids);
void pd_list_threads(pid_t pid, pd_task_ids *tids);

bool pd_task_ids_has(const pd_task_ids *ids, pid_t id);

/* False if there is no such thread. */
bool pd_task_status(pid_t tid, struct pd_task_status *status);

/* Whether the thread, or any thread of the process, exists and is no zombie. */
bool pd_thread_runs(pid_t tid);
bool pd_process_runs(pid_t pid);

#endif
