/* The processes and threads that /proc shows. */
#ifndef PD_PROCFS_TASKS_H
#define PD_PROCFS_TASKS_H

#include <sys/types.h>

#include "base/buf.h"

/* All zeroes is empty; free(ids.items) releases it. */
typedef PD_VEC(pid_t) pd_task_ids;

struct pd_task_status {
	pid_t pid, parent;
	pid_t inner_pid; /* as the process itself sees it, in its pid namespace */
	uid_t uid;
	char state; /* as ps shows it: R, S, D, Z and so on */
};

struct pd_task_mapping {
	uint64_t start, end, offset, inode;
	uint32_t major, minor;
	char modes[4]; /* as "r-xp" */
	struct pd_str path;
};

/* These append. A process that has gone has no threads. */
void pd_list_processes(pd_task_ids *pids);
void pd_list_threads(pid_t pid, pd_task_ids *tids);

/* Append the descendants of the processes in the list, but for the caller and its own. */
void pd_add_descendants(pd_task_ids *pids);

bool pd_task_ids_has(const pd_task_ids *ids, pid_t id);

/* Read one of a thread's files in /proc. False if it is gone, empty or unreadable. */
bool pd_task_read(pid_t tid, const char *file, struct pd_buf *text);

/* Take a line off the text of a "maps" file, which is changed in place. False at the end. */
bool pd_take_task_mapping(char **maps, struct pd_task_mapping *mapping);

/* False if there is no such thread. */
bool pd_task_status(pid_t tid, struct pd_task_status *status);

/* When it was forked, in nanoseconds of CLOCK_BOOTTIME; 0 if it is gone. */
uint64_t pd_task_start_time(pid_t tid);

/* Whether the thread, or any thread of the process, exists and is no zombie. */
bool pd_thread_runs(pid_t tid);
bool pd_process_runs(pid_t pid);

#endif
