#include "sampling/open.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

bool pd_raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

int pd_perf_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group)
{
	int fd;

	do
		fd = syscall(SYS_perf_event_open, attr, tid, cpu, group, PERF_FLAG_FD_CLOEXEC);
	while (fd < 0 && errno == EMFILE && pd_raise_descriptor_limit());
	return fd;
}

bool pd_perf_unsupported(int error)
{
	return error == ENOENT || error == ENODEV || error == ENXIO || error == EOPNOTSUPP;
}

bool pd_perf_denied(int error)
{
	return error == EACCES || error == EPERM;
}

void pd_perf_user_only(struct perf_event_attr *attr)
{
	attr->exclude_kernel = attr->exclude_hv = 1;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->exclude_callchain_kernel = 1;
}

long pd_perf_setting(const char *name, long fallback)
{
	struct pd_buf text = { 0 };
	char path[128];
	long value;

	snprintf(path, sizeof(path), "/proc/sys/kernel/perf_event_%s", name);
	value = pd_read_file(path, 64, &text) < 0 ? fallback : strtol(text.ptr, NULL, 10);
	pd_buf_release(&text);
	return value;
}

/* The highest perf_event_paranoid at which an ordinary user may open the event. */
static int paranoia_allowing(const struct perf_event_attr *attr, pid_t tid)
{
	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
		return -1;
	if (tid < 0)
		return 0;
	return attr->exclude_kernel ? 2 : 1;
}

static void advise_denied(struct pd_advice *advice, const char *name,
			  const struct perf_event_attr *attr, pid_t tid)
{
	long paranoia = pd_perf_setting("paranoid", 2);
	int allowing = paranoia_allowing(attr, tid);

	if (tid > 0 && kill(tid, 0) < 0 && errno == EPERM) {
		pd_error_set(&advice->fault, 0,
			     "no permission to measure task %d: it is another user's", tid);
		pd_error_set(&advice->fix, 0, "run as that user, or as root");
	} else if (paranoia > allowing) {
		pd_error_set(&advice->fault, 0,
			     "no permission to measure %s%s: kernel.perf_event_paranoid is %ld",
			     name, tid < 0 ? " on whole CPUs" : "", paranoia);
		pd_error_set(
			&advice->fix, 0,
			"run as root or with CAP_PERFMON, or: sysctl kernel.perf_event_paranoid=%d",
			allowing);
	} else {
		pd_error_set(
			&advice->fault, 0,
			"no permission to measure %s, though kernel.perf_event_paranoid is %ld",
			name, paranoia);
		pd_error_set(
			&advice->fix, 0,
			"run as root; a container needs CAP_PERFMON, and perf_event_open allowed by seccomp");
	}
}

static void advise_descriptors(struct pd_advice *advice)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	pd_error_set(&advice->fault, 0, "too few file descriptors: ulimit -n is %llu",
		     (unsigned long long)limit.rlim_cur);
	pd_error_set(&advice->fix, 0,
		     "raise it: each event can take one for every thread on every CPU");
}

static void advise_unsupported(struct pd_advice *advice, const char *name,
			       const struct perf_event_attr *attr)
{
	pd_error_set(&advice->fault, 0, "this machine cannot %s %s%s",
		     attr->sample_period ? "sample" : "count", name,
		     attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? " with branch records" : "");
	pd_error_set(&advice->fix, 0,
		     "pd-list shows its events; virtual machines often have no counters");
}

void pd_perf_advise(struct pd_advice *advice, int error, const char *name,
		    const struct perf_event_attr *attr, pid_t tid)
{
	advice->fix.text[0] = '\0';
	if (pd_perf_denied(error)) {
		advise_denied(advice, name, attr, tid);
	} else if (error == EMFILE) {
		advise_descriptors(advice);
	} else if (pd_perf_unsupported(error)) {
		advise_unsupported(advice, name, attr);
	} else if (error == ENOSYS) {
		pd_error_set(&advice->fault, 0, "this kernel has no perf_event_open");
		pd_error_set(&advice->fix, 0,
			     "it needs CONFIG_PERF_EVENTS, which some sandboxes lack");
	} else {
		pd_error_set(&advice->fault, 0, "the kernel refused %s: %s", name, strerror(error));
		if (error == EBUSY || error == ENOSPC)
			pd_error_set(&advice->fix, 0,
				     "its counters are all in use; ask for fewer events");
		else if (error == EINVAL)
			pd_error_set(&advice->fix, 0,
				     "try it with no modifiers, and outside any group");
	}
}
