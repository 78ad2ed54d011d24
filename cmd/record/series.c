#include "cmd/record/series.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/output.h"
#include "perf/file.h"

#define CENTISECOND (10 * PD_MILLISECOND)

/* As perf has it: the local time, to a hundredth of a second. */
static char *stamped(const char *path, uint64_t centiseconds, const char *suffix)
{
	time_t seconds = (time_t)(centiseconds / 100);
	char text[32];
	struct tm local;

	strftime(text, sizeof(text), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
	return pd_format("%s.%s%02u%s", path, text, (unsigned)(centiseconds % 100), suffix);
}

static void run_on(const char *command, char *path)
{
	char *argv[] = { "sh", "-c", (char *)command, "sh", path, NULL };
	int status = 0;
	pid_t pid;

	if (access(path, F_OK) < 0)
		pd_warn("%s: it was removed before --switch-command got to it", path);
	else if ((errno = posix_spawn(&pid, "/bin/sh", NULL, NULL, argv, environ)))
		pd_warn("%s: cannot run --switch-command: %m", path);
	else if (waitpid(pid, &status, 0) < 0 || status)
		pd_warn("%s: --switch-command failed with status %d", path,
			WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/* It has a session of its own, so that Ctrl-C leaves it to deal with the last file. */
static void run_commands(const char *command, int socket)
{
	char path[PATH_MAX];
	ssize_t len;

	setsid();
	signal(SIGCHLD, SIG_DFL);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	while ((len = read(socket, path, sizeof(path) - 1)) > 0) {
		path[len] = '\0';
		run_on(command, path);
	}
}

/* The runner is no child of the recorder, since those count as the workload's. */
void series_open(struct series *series, const struct options *opt)
{
	int sockets[2];
	pid_t pid;

	*series = (struct series){ opt, .runner = -1 };
	if (!opt->switch_command)
		return;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0 ||
	    (pid = fork()) < 0)
		pd_die("cannot start a process for --switch-command: %m");
	if (pid == 0) {
		close(sockets[0]);
		if (fork() == 0)
			run_commands(opt->switch_command, sockets[1]);
		_exit(0);
	}
	waitpid(pid, NULL, 0);
	close(sockets[1]);
	series->runner = sockets[0];
}

int series_add(struct series *series, const char *path)
{
	char *name = NULL;

	do {
		free(name);
		series->last_stamp =
			PD_MAX(series->last_stamp + 1, pd_clock(CLOCK_REALTIME) / CENTISECOND);
		name = stamped(series->opt->output, series->last_stamp, "");
	} while (access(name, F_OK) == 0);
	if (rename(path, name) < 0) {
		free(name);
		return -1;
	}
	if (series->runner >= 0 &&
	    send(series->runner, name, strlen(name), MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		pd_warn("%s: --switch-command is stuck or gone, and is not run on this file", name);
	pd_vec_push(&series->kept, name);
	if (series->kept.count > series->opt->max_files) {
		if (series->opt->max_files)
			unlink(series->kept.items[0]);
		free(series->kept.items[0]);
		memmove(series->kept.items, series->kept.items + 1,
			--series->kept.count * sizeof(name));
	}
	return 0;
}

void series_save_leftover(const char *path)
{
	struct pd_perf_file_header header;
	struct stat status;
	int fd = pd_open_regular(path, &status);

	if (fd < 0)
		return;
	if (read(fd, &header, sizeof(header)) == sizeof(header) && header.magic == PD_PERF_MAGIC &&
	    !header.features[0]) {
		char *name = stamped(
			path, 100 * status.st_mtim.tv_sec + status.st_mtim.tv_nsec / CENTISECOND,
			".partial");

		if (rename(path, name) == 0)
			pd_warn("%s was left unfinished; it is now %s", path, name);
		free(name);
	}
	close(fd);
}

void series_close(struct series *series)
{
	char nothing;

	if (series->runner >= 0) {
		shutdown(series->runner, SHUT_WR);
		while (read(series->runner, &nothing, 1) > 0)
			;
		close(series->runner);
	}
	for (size_t i = 0; i < series->kept.count; i++)
		free(series->kept.items[i]);
	free(series->kept.items);
}
