#include "sampling/scheduling.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "procfs/cpus.h"

enum {
	SHORTEST_SLICE = 100000, /* nanoseconds; Linux honours it since 6.12 */
	HIGHEST_PRIORITY = -20,
	HELPER_STACK_SIZE = 96 << 10,
};

typedef union {
	cpu_set_t set;
	unsigned long words[PD_MAX_CPUS / 8 / sizeof(long)];
} affinity;

bool pd_schedule_promptly(void)
{
	int nice = getpriority(PRIO_PROCESS, 0);
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice, priority;
		uint64_t slice, deadline, period;
	} attr = { sizeof(attr), SCHED_OTHER, .nice = nice ?: HIGHEST_PRIORITY,
		   .slice = SHORTEST_SLICE };

	if (syscall(SYS_sched_getscheduler, 0) != SCHED_OTHER)
		return false;
	if (syscall(SYS_sched_setattr, 0, &attr, 0) < 0) {
		attr.nice = nice;
		syscall(SYS_sched_setattr, 0, &attr, 0);
	}
	return attr.nice == HIGHEST_PRIORITY;
}

bool pd_schedule_in_real_time(void)
{
	int priority = 1;

	return !syscall(SYS_sched_setscheduler, 0, SCHED_FIFO, &priority);
}

/* glibc's sched_getcpu answers from thread-local memory, which a helper shares with its parent. */
int pd_current_cpu(void)
{
	unsigned cpu = 0;

	syscall(SYS_getcpu, &cpu, NULL, NULL);
	return (int)cpu;
}

static void allow_only(pid_t tid, int cpu)
{
	affinity cpus;

	CPU_ZERO_S(sizeof(cpus), &cpus.set);
	CPU_SET_S(cpu, sizeof(cpus), &cpus.set);
	sched_setaffinity(tid, sizeof(cpus), &cpus.set);
}

void pd_bind_thread(int cpu)
{
	affinity cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus.set) == 0 &&
	    CPU_ISSET_S(cpu, sizeof(cpus), &cpus.set))
		allow_only(0, cpu);
}

void pd_unbind_thread(pid_t tid)
{
	affinity cpus;

	if (tid && sched_getaffinity(getpid(), sizeof(cpus), &cpus.set) == 0)
		sched_setaffinity(tid, sizeof(cpus), &cpus.set);
}

/* A thread that waits for a CPU is sure to leave it only if it is no longer allowed there. */
void pd_fetch_thread(pid_t tid)
{
	if (tid)
		allow_only(tid, pd_current_cpu());
	pd_unbind_thread(tid);
}

struct helper {
	int (*function)(void *);
	void *argument;
	pid_t parent;
};

static int run_helper(void *argument)
{
	const struct helper *helper = argument;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != helper->parent)
		return 0;
	setsid();
	return helper->function(helper->argument);
}

/* The helper sends no SIGCHLD, so only this wait sees it. */
void pd_run_in_own_session(int (*function)(void *), void *argument)
{
	struct helper helper = { function, argument, getpid() };
	_Alignas(16) char stack[HELPER_STACK_SIZE];
	pid_t pid;

	prctl(PR_SET_NAME, PD_HELPER_NAME);
	pid = clone(run_helper, stack + HELPER_STACK_SIZE, CLONE_VM | CLONE_FILES, &helper);
	while (pid > 0 && waitpid(pid, NULL, __WCLONE) < 0 && errno == EINTR)
		continue;
}
