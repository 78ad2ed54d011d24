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

int pd_memory_file(struct pd_str bytes)
{
	int fd = memfd_create("pd", MFD_CLOEXEC);

	if (fd < 0 || (pd_write_all(fd, bytes.ptr, bytes.len) == 0 && lseek(fd, 0, SEEK_SET) == 0))
		return fd;
	close(fd);
	return -1;
}

int pd_run(const char *const *argv, int input, struct pd_buf *output, struct pd_buf *messages,
	   struct pd_error *err)
{
	int streams[STREAMS] = { input, pd_memory_file(PD_STR("")), pd_memory_file(PD_STR("")) };
	int status;

	output->len = messages->len = 0;
	if (streams[0] < 0 || streams[1] < 0 || streams[2] < 0)
		status = pd_fail(err, "cannot prepare to run %s: %m", argv[0]);
	else
		status = spawn_and_wait(argv, streams, err);
	if (status >= 0 && (read_back(streams[STDOUT_FILENO], output) < 0 ||
			    read_back(streams[STDERR_FILENO], messages) < 0))
		status = pd_fail(err, "cannot take the output of %s: %m", argv[0]);
	for (int fd = 0; fd < STREAMS; fd++)
		if (streams[fd] >= 0)
			close(streams[fd]);
	return status;
}
