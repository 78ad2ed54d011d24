#include "sampling/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/record/adapt.h"

enum {
	MAX_SEARCHES = 16,
	CLONE_MICROSECONDS = 10000, /* enough for a thread that is being made to show in /proc */
	SPARE_DESCRIPTORS = 8	    /* for the output, and the files that are read to unwind */
};

struct attachment {
	struct plan *plan;
	const struct rings *rings;
	struct pd_advice *advice;
	struct pd_map tracked, sampled; /* sets of tids */
};

static int open_adapting(struct source *source, pid_t tid, int cpu, int group)
{
	for (;;) {
		int fd = pd_perf_open(&source->attr, tid, cpu, source->alone ? -1 : group);

		if (fd >= 0 || source->fds.count || !adapt_source(source, errno))
			return fd;
	}
}

static int connect_event(struct attachment *at, struct source *source, int fd, int cpu)
{
	const char *filter = source->asked->filter;
	int ring = rings_find(at->rings, cpu, source->role == ROLE_TRACKS);
	uint64_t id;

	pd_vec_push(&source->fds, fd);
	if (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) < 0) {
		pd_error_set(&at->advice->fix, 0, "pd-list %s shows the fields that it can use",
			     source->name);
		return pd_fail(&at->advice->fault, "the kernel refused the filter '%s' for %s",
			       filter, source->name);
	}
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring) < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return pd_fail(&at->advice->fault, "cannot give %s a ring buffer: %m",
			       source->name);
	pd_vec_push(&source->ids, id);
	return 0;
}

/* Open the sources from `first` to before `end`. A thread that has ended is no fault. */
static int open_on(struct attachment *at, struct source *first, struct source *end, pid_t tid,
		   int cpu)
{
	int group = -1;

	for (struct source *source = first; source < end; source++) {
		bool leads = source == &at->plan->sources.items[source->asked->leader];
		int fd;

		if (leads)
			group = -1;
		if (!pd_cpus_has(&source->cpus, cpu) || (!leads && group < 0))
			continue;
		fd = open_adapting(source, tid, cpu, group);
		if (fd < 0) {
			int error = errno;

			if (error == ESRCH || (tid > 0 && error != EMFILE && !pd_thread_runs(tid)))
				return 0;
			pd_perf_advise(at->advice, error, source->name, &source->attr, tid);
			return -1;
		}
		if (connect_event(at, source, fd, cpu) < 0)
			return -1;
		if (leads)
			group = fd;
	}
	return 0;
}

static int open_sources(struct attachment *at, pid_t tid, bool tracker)
{
	struct source *last = plan_tracker(at->plan);

	pd_cpus_each(cpu, &at->plan->opt->target.online)
		if (open_on(at, tracker ? last : at->plan->sources.items, last + tracker, tid,
			    cpu) < 0)
			return -1;
	return 0;
}

/* Any thread of a process can map the code that another runs, so -t tracks them all. */
static void list_threads(const struct pd_target *target, bool tracker, pd_task_ids *tids)
{
	struct pd_task_status status;

	pd_target_threads(target, tids);
	for (size_t i = 0; tracker && i < target->tids.count; i++)
		if (pd_task_status(target->tids.items[i], &status))
			pd_list_threads(status.pid, tids);
}

/* Returns how many threads were new, or -1. */
static long open_new_threads(struct attachment *at, bool tracker)
{
	struct pd_map *seen = tracker ? &at->tracked : &at->sampled;
	pd_task_ids tids = { 0 };
	long found = 0;

	list_threads(&at->plan->opt->target, tracker, &tids);
	/* The newest first: they are the likeliest to start another and end. */
	for (size_t i = tids.count; i-- && found >= 0;)
		if (!pd_map_put(seen, tids.items[i], seen))
			found = open_sources(at, tids.items[i], tracker) < 0 ? -1 : found + 1;
	free(tids.items);
	return found;
}

/* A thread inherits nothing from one that was not reached yet, so search until none is new. Those
 * found late may have inherited the events too, and there is no way to ask. */
static int open_on_threads(struct attachment *at, bool tracker, bool *doubled)
{
	bool paused = false;

	for (int search = 0; search < MAX_SEARCHES; search++) {
		long found = open_new_threads(at, tracker);

		if (found < 0 || (!found && paused))
			return found;
		if (!found) {
			usleep(CLONE_MICROSECONDS);
			paused = true;
		}
		*doubled |= found && search > 0;
	}
	return 0;
}

static int check_spare_descriptors(struct attachment *at)
{
	int spare[SPARE_DESCRIPTORS], got = 0;
	bool enough;

	while (got < SPARE_DESCRIPTORS && (spare[got] = dup(at->rings->all.items[0].fd)) >= 0)
		got++;
	enough = got == SPARE_DESCRIPTORS;
	while (got--)
		close(spare[got]);
	if (!enough)
		pd_perf_advise(at->advice, EMFILE, "", &at->plan->tracker.attr, 0);
	return enough ? 0 : -1;
}

int attach_all(struct plan *plan, const struct rings *rings, pid_t workload, bool *doubled,
	       struct pd_advice *advice)
{
	struct attachment at = { plan, rings, .advice = advice };
	enum pd_scope scope = plan->opt->target.scope;
	int result = 0;

	for (int tracker = 0; tracker <= 1 && result == 0; tracker++)
		result = scope == PD_SCOPE_TASKS
				 ? open_on_threads(&at, tracker, doubled)
				 : open_sources(&at, scope == PD_SCOPE_CPUS ? -1 : workload,
						tracker);
	pd_map_release(&at.tracked, NULL);
	pd_map_release(&at.sampled, NULL);
	return result < 0 ? -1 : check_spare_descriptors(&at);
}

/* A thread that starts during the call can inherit the old state, hence the second pass. */
static void control(const struct source *source, unsigned long request)
{
	for (int pass = 0; pass <= source->attr.inherit && source->attr.disabled; pass++)
		for (size_t i = 0; i < source->fds.count; i++)
			ioctl(source->fds.items[i], request, 0);
}

void attach_enable(const struct plan *plan, bool tracker)
{
	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct source *source = &plan->sources.items[i];

		if ((source->role == ROLE_TRACKS) == tracker && !source->attr.enable_on_exec)
			control(source, PERF_EVENT_IOC_ENABLE);
	}
}

void attach_disable(const struct plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++)
		control(&plan->sources.items[i], PERF_EVENT_IOC_DISABLE);
}

/* A count is a value, an id and the losses; a group's counts follow their number. */
static uint64_t read_lost(const struct source *source, int fd, uint64_t *words, size_t most)
{
	ssize_t len = read(fd, words, most * sizeof(*words));
	uint64_t lost = 0;

	for (ssize_t i = source->attr.read_format & PERF_FORMAT_GROUP ? 3 : 2; i < len / 8; i += 3)
		lost += words[i];
	return lost;
}

uint64_t attach_count_lost(const struct plan *plan)
{
	size_t most = 1 + 3 * plan->sources.count;
	uint64_t *words = pd_alloc(most, sizeof(*words)), lost = 0;

	for (const struct source *source = plan->sources.items; source < plan_tracker(plan);
	     source++)
		if (source->attr.read_format & PERF_FORMAT_LOST)
			for (size_t i = 0; i < source->fds.count; i++)
				lost += read_lost(source, source->fds.items[i], words, most);
	free(words);
	return lost;
}

void attach_close(struct plan *plan)
{
	for (size_t i = plan->sources.count; i--;) {
		struct source *source = &plan->sources.items[i];

		while (source->fds.count)
			close(source->fds.items[--source->fds.count]);
	}
}
