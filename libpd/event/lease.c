#include "event/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "event/tracefs.h"

#define GROUP_PREFIX "pd_probes_"

enum {
	MAX_LEASES = 4096,
	READ_SIZE = 16384,
	NAP_MICROSECONDS = 2000,
	MAX_NAPS = 15000,
};

/* Linux 5.2's calls for mounting, which older headers lack. All machines number them alike. */
enum {
	CALL_FSOPEN = 430,
	CALL_FSCONFIG = 431,
	CALL_FSMOUNT = 432,
	FS_CLOSE_ON_EXEC = 1,
	FS_CREATE = 6,
};

/* A mount that is attached nowhere, and ends with its descriptor. */
static int mount_privately(void)
{
	int context = (int)syscall(CALL_FSOPEN, "tracefs", FS_CLOSE_ON_EXEC), mount = -1;

	if (context < 0)
		return -1;
	if (syscall(CALL_FSCONFIG, context, FS_CREATE, NULL, NULL, 0) == 0)
		mount = (int)syscall(CALL_FSMOUNT, context, FS_CLOSE_ON_EXEC, 0);
	close(context);
	return mount;
}

static int open_control(struct pd_lease *lease, struct pd_error *err)
{
	char *path;

	lease->tracefs = pd_tracefs_find(err);
	if (!lease->tracefs) {
		lease->mount = mount_privately();
		if (lease->mount < 0)
			return errno == EPERM
				       ? pd_fail(err, "no permission to make probes; run as root")
				       : -1;
		lease->tracefs = pd_format("/proc/self/fd/%d", lease->mount);
	}
	path = pd_format("%s/dynamic_events", lease->tracefs);
	lease->control = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
	if (lease->control < 0 && errno == ENOENT)
		pd_error_set(err, 0,
			     "this kernel cannot make probes; that takes Linux 5.4, with "
			     "CONFIG_UPROBE_EVENTS or CONFIG_KPROBE_EVENTS");
	else if (lease->control < 0)
		pd_error_set(err, 0, "cannot make probes: %s: %m%s", path,
			     errno == EACCES ? "; run as root" : "");
	free(path);
	return lease->control < 0 ? -1 : 0;
}

static bool set_lock(int control, short type, int number)
{
	struct flock lock = { .l_type = type, .l_start = number, .l_len = 1 };

	return fcntl(control, F_OFD_SETLK, &lock) == 0;
}

/* From "p:pd_probes_3/probe_0 ...". */
static bool parse_definition(struct pd_str line, struct pd_str *event, int *number)
{
	struct pd_str kind, rest, digits;
	uint64_t value;

	if (!pd_str_split(&line, ':', &kind) || !pd_str_split(&line, ' ', event))
		return false;
	rest = *event;
	if (!pd_str_skip(&rest, GROUP_PREFIX) || !pd_str_split(&rest, '/', &digits) ||
	    !pd_str_to_u64(digits, &value) || value >= MAX_LEASES)
		return false;
	*number = (int)value;
	return true;
}

/* Remove this lease's probes and those that no lease holds. False if one of this lease's is still
 * open somewhere. */
static bool sweep(const struct pd_lease *lease)
{
	struct pd_buf listing = { 0 };
	struct pd_str rest, line, event;
	bool clean = true;
	ssize_t got;
	int number;

	while ((got = pread(lease->control, pd_buf_room(&listing, READ_SIZE), READ_SIZE,
			    (off_t)listing.len)) > 0)
		listing.len += (size_t)got;
	for (rest = pd_buf_str(&listing); pd_str_split(&rest, '\n', &line);) {
		char command[256];

		if (!parse_definition(line, &event, &number) ||
		    !set_lock(lease->control, F_WRLCK, number))
			continue;
		snprintf(command, sizeof(command), "-:%.*s\n", PD_STR_ARG(event));
		if (write(lease->control, command, strlen(command)) < 0 && errno == EBUSY)
			clean &= number != lease->number;
		if (number != lease->number)
			set_lock(lease->control, F_UNLCK, number);
	}
	pd_buf_release(&listing);
	return clean;
}

static int claim_group(struct pd_lease *lease, struct pd_error *err)
{
	for (lease->number = 0; lease->number < MAX_LEASES; lease->number++) {
		if (set_lock(lease->control, F_WRLCK, lease->number) && sweep(lease)) {
			lease->group = pd_format(GROUP_PREFIX "%d", lease->number);
			return 0;
		}
		set_lock(lease->control, F_UNLCK, lease->number);
	}
	return pd_fail(err, "cannot lock %s/dynamic_events: %m", lease->tracefs);
}

/* It has its own session and name, so that whatever kills the command misses it, and it keeps no
 * pipeline waiting. */
__attribute__((noreturn)) static void keep(struct pd_lease *lease, int leash)
{
	sigset_t all;
	char nothing;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, "probe-keeper");
	memset(program_invocation_name, 0, strlen(program_invocation_name));
	leash = fcntl(leash, F_DUPFD, STDERR_FILENO);
	dup2(lease->control, STDOUT_FILENO);
	dup2(leash, STDIN_FILENO);
	lease->control = STDOUT_FILENO;
	pd_close_from(STDERR_FILENO);
	while (read(STDIN_FILENO, &nothing, 1) > 0)
		continue;
	for (int naps = 0; !sweep(lease) && naps < MAX_NAPS; naps++)
		usleep(NAP_MICROSECONDS);
	_exit(0);
}

static int start_keeper(struct pd_lease *lease, struct pd_error *err)
{
	int ends[2], status = 0;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return pd_fail(err, "cannot make probes: %m");
	child = fork();
	if (child == 0) {
		setsid();
		child = fork();
		if (child == 0)
			keep(lease, ends[0]);
		_exit(child < 0);
	}
	close(ends[0]);
	lease->leash = ends[1];
	if (child > 0)
		waitpid(child, &status, 0);
	if (child < 0 || status)
		return pd_fail(err, "cannot start the process that removes probes; see ulimit -u");
	return 0;
}

struct pd_lease *pd_lease_take(struct pd_error *err)
{
	struct pd_lease *lease = pd_alloc(1, sizeof(*lease));

	lease->control = lease->mount = lease->leash = -1;
	if (open_control(lease, err) == 0 && claim_group(lease, err) == 0 &&
	    start_keeper(lease, err) == 0)
		return lease;
	pd_lease_end(lease);
	return NULL;
}

/* It does not search for tracefs, since a look into debugfs would mount it there. */
void pd_lease_remove_stale(void)
{
	struct pd_lease none = { .number = -1 };
	int flags = O_RDWR | O_APPEND | O_CLOEXEC, mount;

	none.control = open("/sys/kernel/tracing/dynamic_events", flags);
	if (none.control < 0 && errno == ENOENT && (mount = mount_privately()) >= 0) {
		none.control = openat(mount, "dynamic_events", flags);
		close(mount);
	}
	if (none.control >= 0) {
		sweep(&none);
		close(none.control);
	}
}

void pd_lease_end(struct pd_lease *lease)
{
	if (!lease)
		return;
	if (lease->group)
		sweep(lease);
	if (lease->leash >= 0)
		close(lease->leash);
	if (lease->control >= 0)
		close(lease->control);
	if (lease->mount >= 0)
		close(lease->mount);
	free(lease->tracefs);
	free(lease->group);
	free(lease);
}
