#include "cmd/record/blocked.h"

#include "base/clock.h"
#include "unwind/unwind.h"

/* With -a, a thread still switches after its EXIT record, and the last time it never comes back. */
#define MAX_EXIT_TIME (10 * PD_SECOND)

enum whereabouts {
	ON_CPU,
	LEAVING, /* its stack is held, and the switch record will say why it left */
	AWAY,
	EXITED
};

struct thread {
	enum whereabouts where;
	uint64_t since;
	struct pd_resolved sample;
	PD_VEC(struct pd_location) frames;
	struct pd_buf comm, fields;
};

static void free_thread(void *value)
{
	struct thread *thread = value;

	if (!thread)
		return;
	free(thread->frames.items);
	pd_buf_release(&thread->comm);
	pd_buf_release(&thread->fields);
	free(thread);
}

static struct thread *get_thread(struct blocked *blocked, int32_t tid)
{
	struct thread *thread = pd_map_get(&blocked->threads, tid);

	if (!thread) {
		thread = pd_alloc(1, sizeof(*thread));
		pd_map_put(&blocked->threads, tid, thread);
	}
	return thread;
}

static struct pd_str copy_text(struct pd_buf *to, struct pd_str text)
{
	to->len = 0;
	pd_buf_add_str(to, text);
	return pd_buf_str(to);
}

/* Only a sample made up for a thread that was blocked at the start has no CPU. */
static bool is_made_up(const struct pd_resolved *sample)
{
	return sample->cpu < 0;
}

void blocked_add_sample(struct blocked *blocked, const struct pd_resolved *sample)
{
	struct thread *thread = get_thread(blocked, sample->tid);

	if (thread->where == EXITED || (thread->where == AWAY && is_made_up(sample)))
		return;
	pd_vec_reserve(&thread->frames, sample->depth);
	memcpy(thread->frames.items, sample->frames, sample->depth * sizeof(*sample->frames));
	thread->sample = *sample;
	thread->sample.parsed = NULL;
	thread->sample.frames = thread->frames.items;
	thread->sample.comm = copy_text(&thread->comm, sample->comm);
	thread->sample.fields = copy_text(&thread->fields, sample->fields);
	if (is_made_up(sample) && !sample->cut &&
	    (sample->event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) ==
		    PERF_SAMPLE_CALLCHAIN)
		thread->sample.cut = PD_CUT_NO_RULE;
	thread->where = LEAVING;
	thread->since = sample->time;
}

/* The thread ran again before its runtime's frames had been read. */
static void mark_unread(struct thread *thread)
{
	struct pd_location *frames = thread->frames.items;
	size_t kept = 0;
	bool marked = false;

	for (size_t i = 0; i < thread->sample.depth; i++) {
		if (!pd_is_language_frame(&frames[i]))
			frames[kept++] = frames[i];
		else if (!marked)
			frames[kept++] = (struct pd_location){ .image = thread->sample.unread };
		marked |= pd_is_language_frame(&frames[kept - 1]);
	}
	thread->sample.depth = kept;
}

static void come_back(struct blocked *blocked, struct thread *thread, uint64_t time)
{
	if (thread->where == AWAY && time > thread->since) {
		if (time < thread->sample.read_until)
			mark_unread(thread);
		thread->sample.time = time;
		thread->sample.weight = time - thread->since;
		blocked->emit(blocked->context, &thread->sample);
	}
	if (thread->where != EXITED)
		thread->where = ON_CPU;
}

static void add_switch(struct blocked *blocked, struct pd_perf_origin origin, uint16_t misc)
{
	struct thread *thread = pd_map_get(&blocked->threads, origin.tid);
	bool preempted = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	if (!thread)
		return;
	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		come_back(blocked, thread, origin.time);
	else if (thread->where == LEAVING)
		thread->where = preempted && !blocked->counts_preempted ? ON_CPU : AWAY;
}

static void sweep(struct blocked *blocked, uint64_t now)
{
	PD_VEC(uint64_t) gone = { 0 };

	for (size_t i = 0; i < blocked->threads.capacity; i++) {
		const struct thread *thread = blocked->threads.slots[i].value;

		if (thread && thread->where == EXITED && thread->since + MAX_EXIT_TIME < now)
			pd_vec_push(&gone, blocked->threads.slots[i].key);
	}
	for (size_t i = 0; i < gone.count; i++)
		free_thread(pd_map_remove(&blocked->threads, gone.items[i]));
	free(gone.items);
	blocked->next_sweep = now + PD_SECOND;
}

static void add_exit(struct blocked *blocked, int32_t tid, uint64_t time)
{
	struct thread *thread;

	free_thread(pd_map_remove(&blocked->threads, tid));
	thread = get_thread(blocked, tid);
	thread->where = EXITED;
	thread->since = time;
	if (time >= blocked->next_sweep)
		sweep(blocked, time);
}

void blocked_add_record(struct blocked *blocked, const struct pd_perf_event *event,
			const struct pd_perf_record *record)
{
	struct pd_perf_origin origin = pd_perf_record_origin(event, record);
	struct pd_perf_task task;
	struct pd_perf_comm comm;

	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		add_switch(blocked, origin, record->misc);
	else if (record->type == PERF_RECORD_EXIT && pd_perf_parse_task(record, &task))
		add_exit(blocked, task.tid, origin.time);
	else if (record->type == PERF_RECORD_FORK && pd_perf_parse_task(record, &task))
		free_thread(pd_map_remove(&blocked->threads, task.tid));
	/* A thread that execs takes over the tid of its process's first, which has exited. */
	else if (record->type == PERF_RECORD_COMM && pd_perf_parse_comm(record, &comm) && comm.exec)
		free_thread(pd_map_remove(&blocked->threads, comm.tid));
}

void blocked_finish(struct blocked *blocked, uint64_t time)
{
	for (size_t i = 0; i < blocked->threads.capacity; i++)
		if (blocked->threads.slots[i].value)
			come_back(blocked, blocked->threads.slots[i].value, time);
	pd_map_release(&blocked->threads, free_thread);
}
