/* How the recorder's threads get a CPU when the tasks that they sample want all of it. */
#ifndef PD_SAMPLING_SCHEDULING_H
#define PD_SAMPLING_SCHEDULING_H

#include <stdbool.h>
#include <sys/types.h>

/* The name of the processes that pd_run_in_own_session makes. */
#define PD_HELPER_NAME "pd-cpu-reader"

/* Ask that the calling thread, and those it starts, run soon after they wake. True if they also
 * have a high priority, which takes privileges. What the user chose with nice or chrt is kept. */
bool pd_schedule_promptly(void);

/* Let the calling thread preempt every ordinary task at once. True if it now does. */
bool pd_schedule_in_real_time(void);

int pd_current_cpu(void);

/* Keep the calling thread on one CPU, unless taskset forbids it that one. */
void pd_bind_thread(int cpu);
/* Let a thread run wherever the main thread may. Does nothing for 0. */
void pd_unbind_thread(pid_t tid);
/* Likewise, and bring it to the caller's CPU, which no real-time task can be holding. */
void pd_fetch_thread(pid_t tid);

/* Run a function in a process that shares this one's memory and descriptors, and wait for it; or
 * return at once if none can be made. The function must take no locks, and so not call malloc.
 *
 * One thread among hundreds gets too little of a CPU, and too late, whatever its slice. But outside
 * any CPU cgroup, Linux shares time among sessions first: see "The autogroup feature" in sched(7).
 */
void pd_run_in_own_session(int (*function)(void *), void *argument);

#endif
