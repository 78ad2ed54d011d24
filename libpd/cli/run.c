#include "cli/run.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum {
	STREAMS = 3 /* standard input, output and error */
};

static int spawn_and_wait(const char *const *argv, const int streams[STREAMS], struct pd_error *err)
{
	posix_spawn_file_actions_t actions;
	int status, fault;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; fd < STREAMS; fd++)
		posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
	fault = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (fault)
		return pd_fail(err, "cannot run %s: %s", argv[0], strerror(fault));
	while (waitpid(child, &status, 0) < 0)
		if (errno != EINTR)
			return pd_fail(err, "cannot wait for %s: %m", argv[0]);
	if (WIFSIGNALED(status))
		return pd_fail(err, "%s was killed: %s", argv[0], strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status);
}

static int read_back(int fd, struct pd_buf *contents)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return pd_read_file(path, PD_RUN_MAX_BYTES, contents);
}

int pd_memory_file(struct pd_str bytes, struct pd_error *err)
{
	int fd = memfd_create("pd", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, bytes.ptr, bytes.len) == (ssize_t)bytes.len &&
	    lseek(fd, 0, SEEK_SET) == 0)
		return fd;
	pd_error_set(err, errno, "cannot make a file in memory: %m");
	if (fd >= 0)
		close(fd);
	return -1;
}

char *pd_command_path(const char *name)
{
	char *self = realpath("/proc/self/exe", NULL), *beside = NULL;

	if (self)
		beside = pd_format("%.*s/%s", (int)(strrchr(self, '/') - self), self, name);
	free(self);
	if (beside && access(beside, X_OK) == 0)
		return beside;
	free(beside);
	return pd_strdup(name);
}

int pd_run(const char *const *argv, int input, struct pd_buf *output, struct pd_buf *messages,
	   struct pd_error *err)
{
	int streams[STREAMS] = { input, pd_memory_file(PD_STR(""), err),
				 pd_memory_file(PD_STR(""), err) };
	int status = streams[1] < 0 || streams[2] < 0 ? -1 : spawn_and_wait(argv, streams, err);

	output->len = messages->len = 0;
	if (status >= 0 && (read_back(streams[STDOUT_FILENO], output) < 0 ||
			    read_back(streams[STDERR_FILENO], messages) < 0))
		status = pd_fail(err, "cannot take the output of %s: %m", argv[0]);
	for (int fd = 0; fd < STREAMS; fd++)
		if (streams[fd] >= 0)
			close(streams[fd]);
	return status;
}
