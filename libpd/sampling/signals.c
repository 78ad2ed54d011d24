#include "sampling/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t stop_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	/* A blocked signal is queued even if it is ignored, which would undo nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	return set;
}

int pd_signals_open(struct pd_error *err)
{
	sigset_t set = stop_signals();
	int fd;

	signal(SIGCHLD, SIG_DFL); /* were it ignored, the workload's status would be thrown away */
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGUSR2);
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		return pd_fail(err, "cannot wait for signals: %m");
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

void pd_signals_wait(int milliseconds)
{
	struct timespec patience = { milliseconds / 1000, milliseconds % 1000 * 1000000L };
	sigset_t set = stop_signals();
	int signal;

	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGUSR2);
	signal = sigtimedwait(&set, NULL, &patience);
	if (signal > 0)
		raise(signal);
}

unsigned pd_signals_take(int fd)
{
	struct signalfd_siginfo taken;
	unsigned asked = 0;

	while (read(fd, &taken, sizeof(taken)) == sizeof(taken))
		if (taken.ssi_signo != SIGCHLD)
			asked |= taken.ssi_signo == SIGUSR2 ? PD_SIGNAL_OUTPUT : PD_SIGNAL_STOP;
	return asked;
}

void pd_signals_restore(void)
{
	sigset_t set = stop_signals();

	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}
