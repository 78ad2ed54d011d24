#include "cmd/stat/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/output.h"
#include "sampling/open.h"

enum {
	MAX_ATTACHMENTS = 10
};

struct place {
	pid_t tid;
	int cpu;
};

/* Ask for less, in a way that the user allowed or will be told of. False if nothing is left. */
static bool relax(struct counters *counters, struct pd_event *event, struct place place, int *group)
{
	char *name = event->name;

	if (pd_perf_denied(errno)) {
		if (place.tid < 0 || event->chose_levels ||
		    event->attr.type == PERF_TYPE_TRACEPOINT)
			return false;
		event->name =
			pd_format("%s%su", name, strchr(name, ':') || strchr(name, '/') ? "" : ":");
		free(name);
		pd_perf_user_only(&event->attr);
		event->chose_levels = counters->narrowed = true;
	} else if (event->most_precise && event->attr.precise_ip) {
		event->attr.precise_ip--;
	} else if (event->weak_group && *group >= 0) {
		*group = -1;
	} else {
		return false;
	}
	return true;
}

static void refuse(const struct pd_event *event, pid_t tid, int error)
{
	struct pd_advice advice;

	pd_perf_advise(&advice, error, event->name, &event->attr, tid);
	pd_warn("%s", advice.fault.text);
	if (*advice.fix.text)
		pd_warn("%s", advice.fix.text);
	exit(PD_EXIT_TROUBLE);
}

/* The descriptor, or -1 for a thread that has ended or an optional event that is not there. */
static int open_counter(struct counters *counters, size_t index, struct place place, int group)
{
	struct pd_event *event = &counters->events->all.items[index];
	bool at_exec = counters->target->scope == PD_SCOPE_WORKLOAD && place.tid > 0;
	struct perf_event_attr *attr = &event->attr;
	int fd;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_period = attr->freq = 0;
	attr->inherit = counters->inherit && place.tid > 0;
	do {
		attr->disabled = group < 0;
		attr->enable_on_exec = group < 0 && at_exec;
		fd = pd_perf_open(attr, place.tid, place.cpu, group);
	} while (fd < 0 && errno != ESRCH && relax(counters, event, place, &group));
	if (fd < 0 && errno != ESRCH &&
	    !(index >= counters->required && (pd_perf_unsupported(errno) || errno == EINVAL)))
		refuse(event, place.tid, errno);
	if (fd < 0)
		return -1;
	if (event->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter) < 0)
		pd_die("%s: the kernel refused the filter '%s'; 'pd-list %s' shows its fields",
		       event->name, event->filter, event->name);
	pd_vec_push(&counters->all, (struct counter){ .event = index,
						      .cpu = place.cpu,
						      .fd = fd,
						      .needs_enabling = group < 0 && !at_exec });
	return fd;
}

static void open_group(struct counters *counters, size_t leader, struct place place)
{
	const struct pd_event_list *events = counters->events;
	int group = open_counter(counters, leader, place, -1);

	for (size_t i = leader + 1;
	     group >= 0 && i < events->all.count && events->all.items[i].leader == leader; i++)
		open_counter(counters, i, place, group);
}

static void open_group_on_cpus(struct counters *counters, size_t leader)
{
	const struct pd_event *event = &counters->events->all.items[leader];
	struct pd_cpus own = { 0 };

	if (!event->cpus)
		own = counters->target->cpus;
	else if (!pd_cpus_parse(&own, pd_str(event->cpus)))
		pd_die("%s: sysfs gives its CPUs as '%s'", event->name, event->cpus);
	pd_cpus_each(cpu, &own)
		if (event->whole_cpu || pd_cpus_has(&counters->target->cpus, cpu))
			open_group(counters, leader, (struct place){ -1, cpu });
}

static void open_all(struct counters *counters, const pd_task_ids *threads)
{
	for (size_t leader = 0; leader < counters->events->all.count; leader++) {
		const struct pd_event *event = &counters->events->all.items[leader];

		if (event->leader != leader)
			continue;
		if (counters->target->scope == PD_SCOPE_CPUS || event->whole_cpu) {
			open_group_on_cpus(counters, leader);
			continue;
		}
		for (size_t i = 0; i < threads->count; i++)
			open_group(counters, leader, (struct place){ threads->items[i], -1 });
	}
}

static bool has_new_threads(const struct pd_target *target, const pd_task_ids *known)
{
	pd_task_ids now = { 0 };
	bool found = false;

	pd_target_threads(target, &now);
	for (size_t i = 0; i < now.count && !found; i++)
		found = !pd_task_ids_has(known, now.items[i]);
	free(now.items);
	return found;
}

void counters_open(struct counters *counters, pid_t workload)
{
	bool was_narrowed = counters->narrowed;
	pd_task_ids threads = { 0 };
	int attachments = 0;

	/* A thread that started meanwhile may or may not have inherited counters, so start over. */
	do {
		counters_close(counters);
		threads.count = 0;
		pd_target_threads(counters->target, &threads);
		if (counters->target->scope == PD_SCOPE_WORKLOAD)
			pd_vec_push(&threads, workload);
		open_all(counters, &threads);
	} while (has_new_threads(counters->target, &threads) && ++attachments < MAX_ATTACHMENTS);
	if (attachments == MAX_ATTACHMENTS)
		pd_warn("threads kept starting while pd-stat attached; some of those may go uncounted");
	if (counters->narrowed && !was_narrowed)
		pd_warn("counting user mode only (:u), as kernel.perf_event_paranoid is %ld; "
			"run as root to count the kernel too",
			pd_perf_setting("paranoid", 2));
	free(threads.items);
}

void counters_enable(struct counters *counters)
{
	for (size_t i = 0; i < counters->all.count; i++)
		if (counters->all.items[i].needs_enabling &&
		    ioctl(counters->all.items[i].fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
			pd_die("cannot start a counter: %m");
}

void counters_read(struct counters *counters)
{
	for (size_t i = 0; i < counters->all.count; i++) {
		struct counter *counter = &counters->all.items[i];
		struct reading before = counter->total, now = before;

		/* A pinned event that lost its counter reads as empty, and so did not run. */
		if (read(counter->fd, &now, sizeof(now)) < 0)
			pd_die("cannot read %s: %m",
			       counters->events->all.items[counter->event].name);
		counter->growth =
			(struct reading){ now.count - before.count, now.enabled - before.enabled,
					  now.running - before.running };
		counter->total = now;
	}
}

void counters_close(struct counters *counters)
{
	for (size_t i = 0; i < counters->all.count; i++)
		close(counters->all.items[i].fd);
	free(counters->all.items);
	counters->all.items = NULL;
	counters->all.count = counters->all.capacity = 0;
}
