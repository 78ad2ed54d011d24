#include "sampling/alarm.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	SIGNAL = SIGURG /* harmless if it is ever delivered */
};

/* On whole CPUs, a reader that its own switches or system calls woke would never rest. */
bool pd_alarm_covers(const struct pd_plan *plan, const struct pd_source *source)
{
	const struct perf_event_attr *attr = &source->event->attr;

	return attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	       (plan->sampling->target.scope != PD_SCOPE_CPUS ||
		!(attr->type == PERF_TYPE_TRACEPOINT ||
		  (attr->type == PERF_TYPE_SOFTWARE &&
		   attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES)));
}

static void set_descriptors(const struct pd_alarm *alarm, bool on)
{
	struct f_owner_ex owner = { F_OWNER_TID, (pid_t)syscall(SYS_gettid) };

	for (size_t i = 0; i < alarm->plan->sources.count; i++) {
		const struct pd_source *source = &alarm->plan->sources.items[i];

		for (size_t at = 0; pd_alarm_covers(alarm->plan, source) && at < source->fds.count;
		     at++) {
			int fd = source->fds.items[at];

			if (source->fd_cpus.items[at] == alarm->cpu &&
			    (!on ||
			     (!fcntl(fd, F_SETOWN_EX, &owner) && !fcntl(fd, F_SETSIG, SIGNAL))))
				fcntl(fd, F_SETFL, on ? O_ASYNC : 0);
		}
	}
}

static void interrupt(int signal)
{
	(void)signal;
}

/* A signalfd would not do: each signal wakes all threads that poll one. */
void pd_alarm_turn_on(struct pd_alarm *alarm)
{
	const struct pd_sampling *sampling = alarm->plan->sampling;
	sigset_t set;

	if (alarm->is_on)
		return;
	sigemptyset(&set);
	sigaddset(&set, SIGNAL);
	pthread_sigmask(SIG_BLOCK, &set, &alarm->mask);
	sigdelset(&alarm->mask, SIGNAL);
	sigaction(SIGNAL, &(struct sigaction){ .sa_handler = interrupt, .sa_flags = SA_RESTART },
		  NULL);
	if (sampling->blocked && sampling->target.scope == PD_SCOPE_CPUS)
		alarm->interval.tv_nsec = PD_MILLISECOND;
	set_descriptors(alarm, true);
	alarm->is_on = true;
}

void pd_alarm_turn_off(struct pd_alarm *alarm)
{
	if (!alarm->is_on)
		return;
	set_descriptors(alarm, false);
	alarm->interval.tv_nsec = 0;
	alarm->is_on = false;
}
