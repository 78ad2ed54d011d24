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
	bool repeats_time; /* it is a further CPU of the same thread */
};

static void die_for_descriptors(const struct counters *counters)
{
	size_t events = counters->events->all.count, cpus = pd_cpus_count(&counters->target->cpus);
	size_t places = counters->threads.count * (counters->by_cpu ? cpus : 1) ?: cpus;
	struct pd_error err;

	pd_fail_descriptors(counters->threads.count, events * places, events * cpus, &err);
	pd_die("%s", err.text);
}

/* The descriptor, or -1 for a thread that has ended or an optional event that is not there. */
static int open_counter(struct counters *counters, size_t index, struct place place, int group)
{
	struct pd_event *event = &counters->events->all.items[index];
	bool at_exec = counters->target->scope == PD_SCOPE_WORKLOAD && place.tid > 0;
	struct perf_event_attr *attr = &event->attr;
	struct pd_error err;
	int fd;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_period = attr->freq = 0;
	attr->inherit = counters->inherit && place.tid > 0;
	attr->disabled = group < 0 || event->alone;
	attr->enable_on_exec = at_exec && (group < 0 || event->weak_group);
	event->cgroup_fd = event->whole_cpu ? 0 : counters->target->cgroup_fd;
	fd = pd_event_open(event, place.tid, place.cpu, group, &err);
	counters->narrowed |= event->narrowed;
	counters->by_cpu |= event->by_cpu;
	if (fd >= 0)
		pd_vec_push(&counters->all,
			    (struct counter){ .event = index,
					      .cpu = place.tid < 0 ? place.cpu : -1,
					      .fd = fd,
					      .repeats_time = place.repeats_time,
					      .needs_enabling = attr->disabled && !at_exec });
	else if (err.code == EMFILE)
		die_for_descriptors(counters);
	else if (err.code != ESRCH && (index < counters->required ||
				       !(pd_perf_unsupported(err.code) || err.code == EINVAL)))
		pd_die("%s", err.text);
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

static void open_group_on_cpus(struct counters *counters, size_t leader, pid_t tid)
{
	const struct pd_event *event = &counters->events->all.items[leader];
	struct pd_cpus own = { 0 };
	size_t first = counters->all.count;

	if (!event->cpus)
		own = counters->target->cpus;
	else if (!pd_cpus_parse(&own, pd_str(event->cpus)))
		pd_die("%s: sysfs gives its CPUs as '%s'", event->name, event->cpus);
	pd_cpus_each(cpu, &own)
		if (event->whole_cpu || pd_cpus_has(&counters->target->cpus, cpu))
			open_group(
				counters, leader,
				(struct place){ tid, cpu, tid > 0 && counters->all.count > first });
}

/* For the threads from `first` on. */
static void open_all(struct counters *counters, size_t first, bool with_cpus)
{
	const pd_task_ids *threads = &counters->threads;

	for (size_t leader = 0; leader < counters->events->all.count; leader++) {
		const struct pd_event *event = &counters->events->all.items[leader];

		if (event->leader != leader)
			continue;
		if (counters->target->scope == PD_SCOPE_CPUS || event->whole_cpu) {
			if (with_cpus)
				open_group_on_cpus(counters, leader, -1);
			continue;
		}
		for (size_t i = first; i < threads->count; i++)
			if (counters->by_cpu && event->cpus)
				open_group_on_cpus(counters, leader, threads->items[i]);
			else
				open_group(counters, leader,
					   (struct place){ threads->items[i], .cpu = -1 });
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
	bool was_narrowed = counters->narrowed, was_by_cpu;
	pd_task_ids *threads = &counters->threads;
	int attachments = 0;

	/* A thread that started meanwhile may or may not have inherited counters, so start over. */
	do {
		counters_close(counters);
		was_by_cpu = counters->by_cpu;
		if (counters->target->scope == PD_SCOPE_TASKS)
			pd_target_threads(counters->target, threads);
		if (counters->target->scope == PD_SCOPE_WORKLOAD)
			pd_vec_push(threads, workload);
		open_all(counters, 0, true);
	} while (counters->by_cpu != was_by_cpu ||
		 (counters->target->scope == PD_SCOPE_TASKS &&
		  has_new_threads(counters->target, threads) && ++attachments < MAX_ATTACHMENTS));
	for (size_t i = 0; i < threads->count; i++)
		pd_map_put(&counters->processes, threads->items[i], counters);
	if (attachments == MAX_ATTACHMENTS)
		pd_warn("threads kept starting while pd-stat attached; some of those may go uncounted");
	if (counters->narrowed && !was_narrowed)
		pd_warn("counting user mode only (:u), as kernel.perf_event_paranoid is %ld; "
			"run as root to count the kernel too",
			pd_perf_setting("paranoid", 2));
}

void counters_enable(struct counters *counters)
{
	for (size_t i = 0; i < counters->all.count; i++) {
		struct counter *counter = &counters->all.items[i];

		if (counter->needs_enabling && ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
			pd_die("cannot start a counter: %m");
		counter->needs_enabling = false;
	}
}

/* A process that was forked by a counted one has inherited its counters. */
static bool is_counted(const struct counters *counters, pid_t pid)
{
	struct pd_task_status status;

	while (!pd_map_get(&counters->processes, pid)) {
		if (!counters->inherit || !pd_task_status(pid, &status))
			return false;
		pid = status.parent;
	}
	return true;
}

void counters_add_selected(struct counters *counters)
{
	size_t first = counters->threads.count;
	struct pd_map running = { 0 };
	pd_task_ids pids = { 0 };

	pd_target_processes(counters->target, &pids);
	for (size_t i = 0; i < pids.count; i++) {
		if (!is_counted(counters, pids.items[i])) {
			pd_list_threads(pids.items[i], &counters->threads);
			counters->late++;
		}
		pd_map_put(&running, pids.items[i], counters);
	}
	for (size_t i = 0; i < counters->processes.capacity; i++)
		if (counters->processes.slots[i].value &&
		    pd_process_runs((pid_t)counters->processes.slots[i].key))
			pd_map_put(&running, counters->processes.slots[i].key, counters);
	pd_map_release(&counters->processes, NULL);
	counters->processes = running;
	open_all(counters, first, false);
	counters_enable(counters);
	free(pids.items);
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
		now.enabled *= !counter->repeats_time;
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
	free(counters->threads.items);
	pd_map_release(&counters->processes, NULL);
	counters->threads = (pd_task_ids){ 0 };
	counters->all.items = NULL;
	counters->all.count = counters->all.capacity = 0;
}
