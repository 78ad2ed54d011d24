#include "sampling/attach.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sampling/open.h"

enum {
	MAX_SEARCHES = 16,
	CLONE_MICROSECONDS = 10000, /* enough for a thread that is being made to show in /proc */
	SPARE_DESCRIPTORS = 8	    /* for the output, and the files that are read to unwind */
};

struct attachment {
	struct pd_plan *plan;
	const struct pd_rings *rings;
	struct pd_error *err;
	struct pd_map tracked, sampled; /* sets of tids */
};

static int connect_event(struct attachment *at, struct pd_source *source, int fd, int cpu)
{
	int ring = pd_ring_of(at->rings, cpu, source->role == PD_ROLE_TRACKS)->fd;
	uint64_t id;

	pd_vec_push(&source->fds, fd);
	pd_vec_push(&source->fd_cpus, cpu);
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring) < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return pd_fail(at->err, "cannot give %s a ring buffer: %m", source->event->name);
	pd_vec_push(&source->ids, id);
	return 0;
}

/* Open the sources from `first` to before `end`. A thread that has ended is no fault. */
static int open_on(struct attachment *at, struct pd_source *first, struct pd_source *end, pid_t tid,
		   int cpu)
{
	int group = -1;

	for (struct pd_source *source = first; source < end; source++) {
		bool leads = source == &at->plan->sources.items[source->event->leader];
		int fd;

		if (leads)
			group = -1;
		if (!pd_cpus_has(&source->cpus, cpu) || (!leads && group < 0) ||
		    (tid < 0) !=
			    (source->sees_all || at->plan->sampling->target.scope == PD_SCOPE_CPUS))
			continue;
		fd = pd_event_open(source->event, tid, cpu, group, at->err);
		if (fd < 0)
			return at->err->code == ESRCH ? 0 : -1;
		if (connect_event(at, source, fd, cpu) < 0)
			return -1;
		if (leads)
			group = fd;
	}
	return 0;
}

static int open_sources(struct attachment *at, pid_t tid, bool tracker)
{
	struct pd_source *last = pd_plan_tracker(at->plan);

	pd_cpus_each(cpu, &at->plan->sampling->target.online)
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

	list_threads(&at->plan->sampling->target, tracker, &tids);
	/* The newest first: they are the likeliest to start another and end. */
	for (size_t i = tids.count; i-- && found >= 0;)
		if (!pd_map_put(seen, tids.items[i], seen))
			found = open_sources(at, tids.items[i], tracker) < 0 ? -1 : found + 1;
	free(tids.items);
	return found;
}

/* A thread inherits nothing from one that was not reached yet, so search until none is new. Those
 * found late may have inherited the events too, and there is no way to ask. */
static int open_on_threads(struct attachment *at, bool tracker, bool *duplicated)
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
		*duplicated |= found && search > 0;
	}
	return 0;
}

static int check_spare_descriptors(struct attachment *at)
{
	int spare[SPARE_DESCRIPTORS], got = 0;
	bool enough;

	while (got < SPARE_DESCRIPTORS && (spare[got] = open("/", O_PATH | O_CLOEXEC)) >= 0)
		got++;
	enough = got == SPARE_DESCRIPTORS;
	while (got--)
		close(spare[got]);
	return enough ? 0 : pd_fail_code(at->err, EMFILE, "too few file descriptors");
}

int pd_attach_fail_descriptors(const struct pd_plan *plan, struct pd_error *err)
{
	const struct pd_target *target = &plan->sampling->target;
	size_t for_rings = 3 * (size_t)pd_cpus_count(&target->online);
	size_t needed = for_rings, for_machine = for_rings;
	pd_task_ids tids = { 0 };

	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct pd_source *source = &plan->sources.items[i];

		tids.count = 0;
		list_threads(target, source->role == PD_ROLE_TRACKS, &tids);
		needed += PD_MAX(tids.count, 1) * pd_cpus_count(&source->cpus);
		for_machine += pd_cpus_count(&source->cpus);
	}
	free(tids.items);
	return pd_fail_descriptors(tids.count, needed, for_machine, err);
}

int pd_attach_all(struct pd_plan *plan, const struct pd_rings *rings, pid_t workload,
		  bool *duplicated, struct pd_error *err)
{
	struct attachment at = { plan, rings, .err = err };
	enum pd_scope scope = plan->sampling->target.scope;
	int result = 0;

	for (int tracker = 0; tracker <= 1 && result == 0; tracker++) {
		result = open_sources(&at, -1, tracker);
		if (result == 0 && scope != PD_SCOPE_CPUS)
			result = scope == PD_SCOPE_TASKS ? open_on_threads(&at, tracker, duplicated)
							 : open_sources(&at, workload, tracker);
	}
	pd_map_release(&at.tracked, NULL);
	pd_map_release(&at.sampled, NULL);
	return result < 0 ? -1 : check_spare_descriptors(&at);
}

/* A thread that starts during the call can inherit the old state, hence the second pass. */
static void control(const struct pd_source *source, unsigned long request)
{
	for (int pass = 0; pass <= source->event->attr.inherit && source->event->attr.disabled;
	     pass++)
		for (size_t i = 0; i < source->fds.count; i++)
			ioctl(source->fds.items[i], request, 0);
}

void pd_attach_enable(const struct pd_plan *plan, bool tracker)
{
	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct pd_source *source = &plan->sources.items[i];

		if ((source->role == PD_ROLE_TRACKS) == tracker &&
		    !source->event->attr.enable_on_exec)
			control(source, PERF_EVENT_IOC_ENABLE);
	}
}

void pd_attach_disable(const struct pd_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++)
		control(&plan->sources.items[i], PERF_EVENT_IOC_DISABLE);
}

/* A count is a value, an id and the losses; a group's counts follow their number. */
static uint64_t read_lost(const struct pd_source *source, int fd, uint64_t *words, size_t room)
{
	ssize_t len = read(fd, words, room * sizeof(*words));
	uint64_t lost = 0;

	for (ssize_t i = source->event->attr.read_format & PERF_FORMAT_GROUP ? 3 : 2; i < len / 8;
	     i += 3)
		lost += words[i];
	return lost;
}

uint64_t pd_attach_count_lost(const struct pd_plan *plan)
{
	size_t room = 1 + 3 * plan->sources.count;
	uint64_t *words = pd_alloc(room, sizeof(*words)), lost = 0;

	for (const struct pd_source *source = plan->sources.items; source < pd_plan_tracker(plan);
	     source++)
		if (source->event->attr.read_format & PERF_FORMAT_LOST)
			for (size_t i = 0; i < source->fds.count; i++)
				lost += read_lost(source, source->fds.items[i], words, room);
	free(words);
	return lost;
}

void pd_attach_close(struct pd_plan *plan)
{
	for (size_t i = plan->sources.count; i--;) {
		struct pd_source *source = &plan->sources.items[i];

		while (source->fds.count)
			close(source->fds.items[--source->fds.count]);
	}
}
