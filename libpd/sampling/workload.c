#include "sampling/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "procfs/tasks.h"
#include "sampling/scheduling.h"

enum {
	GRACE_MILLISECONDS = 3000,
	NAP_MILLISECONDS = 5,
	STATUS_REFUSED = 126,
	STATUS_MISSING = 127,
	STATUS_SIGNALLED = 128
};

static bool is_helper(pid_t pid)
{
	struct pd_buf name = { 0 };
	bool found = pd_task_read(pid, "comm", &name) && !strcmp(name.ptr, PD_HELPER_NAME "\n");

	pd_buf_release(&name);
	return found;
}

/* Extend the list with everything that descends from its members. */
static void add_descendants(pd_task_ids *family)
{
	pd_task_ids pids = { 0 }, parents = { 0 };
	struct pd_task_status status;

	pd_list_processes(&pids);
	for (size_t i = 0; i < pids.count; i++)
		pd_vec_push(&parents, pd_task_status(pids.items[i], &status) ? status.parent : 0);
	for (size_t member = 0; member < family->count; member++)
		for (size_t i = 0; i < pids.count; i++)
			if (parents.items[i] == family->items[member] &&
			    !pd_task_ids_has(family, pids.items[i]) && !is_helper(pids.items[i]))
				pd_vec_push(family, pids.items[i]);
	free(pids.items);
	free(parents.items);
}

/* Signal the family, all but the caller and one other. They are stopped first, until a search finds
 * no more, as a child forked by a dying parent could not be traced to it. */
static void signal_family(pd_task_ids *family, pid_t spared, int number)
{
	size_t stopped = 0;

	for (int tries = 0; tries < 100 && stopped < family->count; tries++) {
		for (; stopped < family->count; stopped++)
			if (family->items[stopped] != getpid() && family->items[stopped] != spared)
				kill(family->items[stopped], SIGSTOP);
		add_descendants(family);
	}
	for (size_t i = 0; i < family->count; i++) {
		if (family->items[i] != getpid() && family->items[i] != spared) {
			kill(family->items[i], number);
			kill(family->items[i], SIGCONT);
		}
	}
}

/* Drop the members that have ended, whose pids may be reused, and say if any are left to end. */
static bool family_runs(pd_task_ids *family, pid_t spared)
{
	size_t kept = 0;
	bool runs = false;

	for (size_t i = 0; i < family->count; i++) {
		pid_t pid = family->items[i];

		if (!pd_process_runs(pid))
			continue;
		family->items[kept++] = pid;
		runs |= pid != getpid() && pid != spared;
	}
	family->count = kept;
	return runs;
}

static void end_family(pid_t root, pid_t spared)
{
	pd_task_ids family = { 0 };

	pd_vec_push(&family, root);
	signal_family(&family, spared, SIGTERM);
	for (int waited = 0; family_runs(&family, spared); waited += NAP_MILLISECONDS) {
		if (waited >= GRACE_MILLISECONDS) {
			signal_family(&family, spared, SIGKILL);
			break;
		}
		usleep(NAP_MILLISECONDS * 1000);
	}
	free(family.items);
}

static ssize_t receive(int socket, void *bytes, size_t len)
{
	ssize_t got;

	do
		got = recv(socket, bytes, len, 0);
	while (got < 0 && errno == EINTR);
	return got;
}

__attribute__((noreturn)) static void run_command(int gate, char *const *argv,
						  bool stdout_to_stderr)
{
	sigset_t none;
	char go;
	int failure;

	if (receive(gate, &go, 1) != 1)
		_exit(STATUS_REFUSED);
	if (stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], argv);
	failure = errno;
	send(gate, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(failure == ENOENT || failure == ENOTDIR ? STATUS_MISSING : STATUS_REFUSED);
}

/* It holds no descriptor but the leash, so that no pipeline waits for it. */
__attribute__((noreturn)) static void run_watchdog(int leash, pid_t workload)
{
	char nothing;

	prctl(PR_SET_NAME, "pd-watchdog");
	setpgid(0, 0);
	dup2(leash, STDIN_FILENO);
	pd_close_from(STDIN_FILENO + 1);
	receive(STDIN_FILENO, &nothing, 1);
	end_family(workload, 0);
	_exit(0);
}

/* fork(), with a socket between the two in *socket. */
static pid_t fork_connected(int *socket)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	pid = fork();
	close(ends[pid != 0]);
	*socket = ends[pid == 0];
	return pid;
}

int pd_workload_fork(struct pd_workload *workload, char *const *argv, bool stdout_to_stderr,
		     struct pd_error *err)
{
	siginfo_t child;

	*workload = (struct pd_workload){ .name = argv[0] };
	/* Adopting orphans keeps them within reach, but only if no child is here already: a shell
	 * leaves one for "> >(command)", and that must not be ended. */
	workload->adopts = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) < 0 &&
			   prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;

	workload->pid = fork_connected(&workload->gate);
	if (workload->pid == 0)
		run_command(workload->gate, argv, stdout_to_stderr);
	if (workload->pid > 0)
		workload->watchdog = fork_connected(&workload->leash);
	if (workload->pid < 0 || workload->watchdog < 0)
		return pd_fail(err, "cannot start %s: %m%s", argv[0],
			       errno == EMFILE ? "; raise ulimit -n" : "");
	if (workload->watchdog == 0)
		run_watchdog(workload->leash, workload->pid);
	return 0;
}

static void dismiss_watchdog(struct pd_workload *workload)
{
	if (workload->watchdog) {
		kill(workload->watchdog, SIGKILL);
		waitpid(workload->watchdog, NULL, 0);
	}
	workload->watchdog = 0;
	close(workload->leash);
}

static void reap(struct pd_workload *workload, int flags)
{
	struct rusage usage;
	int status;
	pid_t pid;

	while (!workload->ended && (pid = wait4(-1, &status, flags, &usage)) > 0) {
		if (pid == workload->watchdog)
			workload->watchdog = 0;
		if (pid != workload->pid)
			continue;
		workload->ended = true;
		workload->usage = usage;
		workload->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		workload->status = workload->signal ? STATUS_SIGNALLED + workload->signal
						    : WEXITSTATUS(status);
		dismiss_watchdog(workload);
	}
}

int pd_workload_start(struct pd_workload *workload, struct pd_error *err)
{
	int failure;
	bool failed;

	send(workload->gate, "", 1, MSG_NOSIGNAL);
	failed = receive(workload->gate, &failure, sizeof(failure)) == sizeof(failure);
	close(workload->gate);
	if (!failed)
		return 0;
	reap(workload, 0);
	if (failure == ENOENT && !strchr(workload->name, '/'))
		return pd_fail(err, "%s: command not found", workload->name);
	return pd_fail(err, "%s: %s", workload->name, strerror(failure));
}

bool pd_workload_poll(struct pd_workload *workload)
{
	reap(workload, WNOHANG);
	return workload->ended;
}

void pd_workload_stop(struct pd_workload *workload)
{
	bool forced = !workload->ended;

	if (workload->adopts || forced)
		end_family(workload->adopts ? getpid() : workload->pid, workload->watchdog);
	reap(workload, 0);
	if (workload->status == STATUS_SIGNALLED + SIGINT ||
	    workload->status == STATUS_SIGNALLED + SIGTERM ||
	    (forced && workload->signal == SIGKILL))
		workload->status = workload->signal = 0;
}

int pd_workload_verdict(const struct pd_workload *workload, struct pd_error *err)
{
	if (workload->signal)
		pd_error_set(err, 0, "%s was killed by signal %d (%s)", workload->name,
			     workload->signal, strsignal(workload->signal));
	else if (workload->status)
		pd_error_set(err, 0, "%s exited with status %d", workload->name, workload->status);
	return workload->status;
}
