#include "cli/stages.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/output.h"
#include "cli/run.h"

static int open_pipe(int ends[2], struct pd_error *err)
{
	if (pipe2(ends, O_CLOEXEC) < 0)
		return pd_fail_errno(err, "cannot make a pipe: %m");
	pd_widen_pipe(ends[1]);
	return 0;
}

/* What was read from a pipe cannot be put back, so a copy of this process passes it on. */
static int start_feeder(struct pd_stages *stages, const struct pd_stage_request *request,
			struct pd_error *err)
{
	struct pd_lines *lines = request->lines;
	int ends[2];
	pid_t pid;

	if (open_pipe(ends, err) < 0)
		return -1;
	pid = fork();
	if (!pid) {
		close(ends[0]);
		close(STDOUT_FILENO);
		if (pd_write_all(ends[1], request->prefix.ptr, request->prefix.len) == 0)
			pd_lines_copy_rest(lines, ends[1]);
		if (lines->failed)
			pd_warn("%s", lines->failure.text);
		_exit(lines->failed ? PD_EXIT_TROUBLE : PD_EXIT_DONE);
	}
	if (pid < 0) {
		pd_error_set(err, errno, "cannot start a process: %m");
		close(ends[0]);
	} else {
		stages->all[stages->count++] = (struct pd_stage){ NULL, pid };
	}
	close(ends[1]);
	return pid < 0 ? -1 : ends[0];
}

/* It reads the path, or if that is NULL the descriptor, which is closed here. */
static int start_stage(struct pd_stages *stages, const char *name,
		       const struct pd_arguments *options, const char *path, int input,
		       struct pd_error *err)
{
	const char **argv = pd_alloc(options->count + 4, sizeof(*argv));
	char *program = pd_command_path(name);
	posix_spawn_file_actions_t actions;
	int ends[2] = { -1, -1 }, fault;
	pid_t pid;

	argv[0] = program;
	for (size_t i = 0; i < options->count; i++)
		argv[1 + i] = options->items[i];
	argv[1 + options->count] = "--";
	argv[2 + options->count] = path ?: "-";
	if (open_pipe(ends, err) == 0) {
		posix_spawn_file_actions_init(&actions);
		if (!path)
			posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
		fault = posix_spawnp(&pid, program, &actions, NULL, (char *const *)argv, environ);
		posix_spawn_file_actions_destroy(&actions);
		close(ends[1]);
		if (fault) {
			pd_error_set(err, fault, "it needs %s, which cannot be run: %s", name,
				     strerror(fault));
			close(ends[0]);
			ends[0] = -1;
		} else {
			stages->all[stages->count++] = (struct pd_stage){ name, pid };
		}
	}
	if (!path)
		close(input);
	free(program);
	free(argv);
	return ends[0];
}

int pd_stages_start(struct pd_stages *stages, const struct pd_stage_request *request,
		    struct pd_error *err)
{
	const char *path = request->path;
	int fd = path ? STDIN_FILENO : start_feeder(stages, request, err);

	if (fd >= 0 && request->decode) {
		fd = start_stage(stages, "pd-decode", request->decode, path, fd, err);
		path = NULL;
	}
	if (fd >= 0 && request->symbolize)
		fd = start_stage(stages, "pd-symbolize", request->symbolize, path, fd, err);
	return fd;
}

bool pd_stages_finish(struct pd_stages *stages, bool stop)
{
	bool succeeded = true;

	for (size_t i = stages->count; stop && i--;)
		kill(stages->all[i].pid, SIGTERM);
	while (stages->count) {
		struct pd_stage stage = stages->all[--stages->count];
		int status = 0;

		/* After a failure, the feeder may be waiting for input that nobody wants. */
		if (!succeeded && !stage.name)
			kill(stage.pid, SIGTERM);
		while (waitpid(stage.pid, &status, 0) < 0 && errno == EINTR)
			;
		if (!stop && succeeded && stage.name && WIFSIGNALED(status))
			pd_warn("%s was killed: %s", stage.name, strsignal(WTERMSIG(status)));
		succeeded &= stop || !status || (!stage.name && WIFSIGNALED(status));
	}
	return succeeded;
}
