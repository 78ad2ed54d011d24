#include "sampling/open.h"

#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "procfs/sysfs.h"
#include "procfs/tasks.h"

enum {
	USUAL_DESCRIPTORS = 32 /* for the output, the workload and files, with some to spare */
};

/* What an event can do without, the least missed first. Sets of them are tried in the order of
 * their values, so the first that opens holds only what the kernel refused. */
enum fallback {
	NO_LOST_COUNT = 1 << 0,	   /* Linux 6.0 */
	OTHER_GUEST_MODE = 1 << 1, /* Apple's PMU needs exclude_guest, and AMD's IBS refuses it */
	NO_PMU_TYPE = 1 << 2,	   /* Arm's big.LITTLE takes it since Linux 6.6 */
	NO_BRANCH_INDEX = 1 << 3,  /* 5.7 */
	PLAIN_WEIGHT = 1 << 4,	   /* 5.12 */
	NO_BUILD_IDS = 1 << 5,	   /* 5.12 */
	NO_CGROUPS = 1 << 6,	   /* 5.7 */
	NO_KSYMBOLS = 1 << 7,	   /* 5.1 */
	LESS_PRECISE = 1 << 8,	   /* a number of two bits: the steps down from :P */
	NO_GROUP = 1 << 10,	   /* for :W */
	FALLBACKS_END = 1 << 11
};

bool pd_raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

bool pd_perf_unsupported(int code)
{
	return code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP;
}

bool pd_perf_denied(int code)
{
	return code == EACCES || code == EPERM;
}

long pd_perf_setting(const char *name, long fallback)
{
	char *text = pd_sysfs_text("/proc/sys/kernel/perf_event_%s", name);
	long value = text ? strtol(text, NULL, 10) : fallback;

	free(text);
	return value;
}

static unsigned possible_fallbacks(const struct pd_event *event, int group)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;

	return (attr->read_format & PERF_FORMAT_LOST ? NO_LOST_COUNT : 0) |
	       (attr->exclude_host ? 0 : OTHER_GUEST_MODE) |
	       (is_generic && attr->config >> PERF_PMU_TYPE_SHIFT ? NO_PMU_TYPE : 0) |
	       (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX ? NO_BRANCH_INDEX : 0) |
	       (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT ? PLAIN_WEIGHT : 0) |
	       (attr->build_id ? NO_BUILD_IDS : 0) | (attr->ksymbol ? NO_KSYMBOLS : 0) |
	       (attr->cgroup || attr->sample_type & PERF_SAMPLE_CGROUP ? NO_CGROUPS : 0) |
	       (event->max_precise ? 3 * LESS_PRECISE : 0) |
	       (event->weak_group && group >= 0 ? NO_GROUP : 0);
}

static struct perf_event_attr fall_back(struct perf_event_attr attr, unsigned set)
{
	if (set & NO_LOST_COUNT)
		attr.read_format &= ~PERF_FORMAT_LOST;
	if (set & NO_PMU_TYPE)
		attr.config &= PERF_HW_EVENT_MASK;
	if (set & NO_BRANCH_INDEX)
		attr.branch_sample_type &= ~PERF_SAMPLE_BRANCH_HW_INDEX;
	if (set & PLAIN_WEIGHT)
		attr.sample_type ^= PERF_SAMPLE_WEIGHT_TYPE;
	if (set & NO_CGROUPS)
		attr.sample_type &= ~PERF_SAMPLE_CGROUP;
	attr.cgroup &= !(set & NO_CGROUPS);
	attr.exclude_guest ^= !!(set & OTHER_GUEST_MODE);
	attr.build_id &= !(set & NO_BUILD_IDS);
	attr.ksymbol &= !(set & NO_KSYMBOLS);
	attr.precise_ip -= set / LESS_PRECISE % 4;
	attr.disabled |= !!(set & NO_GROUP);
	return attr;
}

/* A descriptor, or minus the errno that says most: EINVAL may only mean that the kernel is old. */
static int open_with_fallbacks(struct pd_event *event, pid_t tid, int cpu, int group)
{
	unsigned possible = event->opened ? 0 : possible_fallbacks(event, group);
	bool in_cgroup = tid < 0 && event->cgroup_fd;
	int code = EINVAL, fd;

	for (unsigned set = 0; set < FALLBACKS_END; set++) {
		struct perf_event_attr attr;

		if (set & ~possible)
			continue;
		attr = fall_back(event->attr, set);
		do
			fd = syscall(SYS_perf_event_open, &attr, in_cgroup ? event->cgroup_fd : tid,
				     cpu, event->alone || set & NO_GROUP ? -1 : group,
				     PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0));
		while (fd < 0 && errno == EMFILE && pd_raise_descriptor_limit());
		if (fd >= 0) {
			event->attr = attr;
			event->opened = true;
			event->alone |= set & NO_GROUP;
			event->by_cpu |= set & NO_PMU_TYPE;
			return fd;
		}
		code = errno == EINVAL ? code : errno;
		if (pd_perf_denied(code) || code == ESRCH || code == EMFILE)
			break;
	}
	return -code;
}

/* Tracepoints fire in the kernel, so in user mode they would have nothing to show. */
static bool narrow_to_user_mode(struct pd_event *event, pid_t tid)
{
	char *name = event->name;

	if (tid < 0 || event->opened || event->chose_levels || event->attr.exclude_kernel ||
	    event->attr.type == PERF_TYPE_TRACEPOINT)
		return false;
	event->name = pd_format("%s%su", name, strpbrk(name, ":/") ? "" : ":");
	free(name);
	event->attr.exclude_kernel = event->attr.exclude_hv = event->narrowed = true;
	event->attr.exclude_callchain_kernel = !!(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
	return true;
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

/* Debian's and Ubuntu's kernels have levels above 2, which only CAP_SYS_ADMIN overrides. */
static int fail_denied(const struct pd_event *event, pid_t tid, struct pd_error *err)
{
	long paranoia = pd_perf_setting("paranoid", 2);
	int allowing = paranoia_allowing(&event->attr, tid);

	if (tid > 0 && kill(tid, 0) < 0 && errno == EPERM)
		return pd_fail_code(err, EACCES,
				    "no permission to measure task %d: it is another user's; "
				    "run as that user, or as root",
				    tid);
	if (paranoia > allowing)
		return pd_fail_code(
			err, EACCES,
			"no permission to measure %s%s: kernel.perf_event_paranoid is %ld; "
			"run as root or with %s, or: sysctl kernel.perf_event_paranoid=%d",
			event->name, tid < 0 ? " on whole CPUs" : "", paranoia,
			paranoia > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON", allowing);
	return pd_fail_code(
		err, EACCES,
		"no permission to measure %s, though kernel.perf_event_paranoid is %ld; "
		"run as root; a container needs CAP_PERFMON, and perf_event_open allowed by seccomp",
		event->name, paranoia);
}

static bool is_offline(int cpu)
{
	char *text = pd_sysfs_text("/sys/devices/system/cpu/cpu%d/online", cpu);
	bool offline = text && *text == '0';

	free(text);
	return offline;
}

static int fail_to_open(const struct pd_event *event, pid_t tid, int cpu, int code,
			struct pd_error *err)
{
	const struct perf_event_attr *attr = &event->attr;
	const char *remedy = "";

	if (code != EMFILE && ((tid > 0 && !pd_thread_runs(tid)) || is_offline(cpu)))
		code = ESRCH;
	if (pd_perf_denied(code))
		return fail_denied(event, tid, err);
	if (code == ENOSYS)
		return pd_fail_code(err, code,
				    "this kernel has no perf_event_open; "
				    "it needs CONFIG_PERF_EVENTS, which some sandboxes lack");
	if (code == ENOENT && tid < 0 && event->cgroup_fd && attr->type == PERF_TYPE_SOFTWARE)
		return pd_fail_code(
			err, EINVAL,
			"that cgroup lacks the perf_event controller; enable any controller in the root's cgroup.subtree_control");
	if (tid >= 0 && pd_str_starts(pd_str(event->name), "ibs_") &&
	    (code == EINVAL || pd_perf_unsupported(code)))
		return pd_fail_code(err, code,
				    "the kernel refused %s: before Linux 6.2, "
				    "AMD's IBS cannot follow a task; add -a",
				    event->name);
	if (pd_perf_unsupported(code))
		return pd_fail_code(
			err, code,
			"this machine cannot %s %s%s; "
			"pd-list shows its events; virtual machines often have no counters",
			attr->sample_period ? "sample" : "count", event->name,
			attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? " with branch records" : "");
	if (code == EBUSY || code == ENOSPC)
		remedy = "; its counters are all in use; ask for fewer events";
	else if (code == EINVAL)
		remedy = "; try it with no modifiers, and outside any group";
	return pd_fail_code(err, code, "the kernel refused %s: %s%s", event->name, strerror(code),
			    remedy);
}

int pd_event_open(struct pd_event *event, pid_t tid, int cpu, int group, struct pd_error *err)
{
	int fd = open_with_fallbacks(event, tid, cpu, group);

	if (pd_perf_denied(-fd) && narrow_to_user_mode(event, tid))
		fd = open_with_fallbacks(event, tid, cpu, group);
	if (fd < 0)
		return fail_to_open(event, tid, cpu, -fd, err);
	if (!event->filter || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter) == 0)
		return fd;
	close(fd);
	return pd_fail(err,
		       "the kernel refused the filter '%s' for %s; "
		       "pd-list %s shows the fields that it can use",
		       event->filter, event->name, event->name);
}

bool pd_can_open(struct perf_event_attr attr, struct pd_error *err)
{
	struct pd_event event = { .name = "the event", .attr = attr };
	int fd;

	event.attr.size = sizeof(attr);
	event.attr.disabled = event.attr.exclude_kernel = event.attr.exclude_hv = 1;
	fd = pd_event_open(&event, 0, attr.sample_period ? sched_getcpu() : -1, -1, err);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

bool pd_can_open_cpus(void)
{
	struct pd_event event = { .name = "the event",
				  .attr = { PERF_TYPE_SOFTWARE, sizeof(event.attr),
					    PERF_COUNT_SW_DUMMY, .disabled = 1 } };
	struct pd_error ignored;
	int fd = pd_event_open(&event, -1, sched_getcpu(), -1, &ignored);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

int pd_fail_descriptors(size_t threads, size_t needed, size_t for_machine, struct pd_error *err)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	pd_error_set(err, EMFILE,
		     "too few file descriptors: %zu are needed, and ulimit -Hn is %llu; raise it",
		     needed + USUAL_DESCRIPTORS, (unsigned long long)limit.rlim_max);
	if (for_machine < needed)
		pd_error_set(
			err, EMFILE,
			"%s, or use -a, which needs %zu however many threads there are (here %zu)",
			err->text, for_machine + USUAL_DESCRIPTORS, threads);
	return -1;
}
