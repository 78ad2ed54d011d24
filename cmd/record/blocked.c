#include "cmd/record/blocked.h"

#include <stdio.h>

#include "base/clock.h"
#include "fields/format.h"
#include "procfs/kallsyms.h"
#include "text/escape.h"

/* With -a, a thread still switches after its EXIT record, and the last time it never comes back. */
#define MAX_EXIT_TIME (10 * PD_SECOND)

enum {
	FLAGS_AT = 2,	    /* in every tracepoint's raw bytes */
	IN_INTERRUPT = 0x58 /* hard, soft or non-maskable */
};

enum whereabouts {
	ON_CPU,
	LEAVING, /* its stack is held, and the switch record will say why it left */
	AWAY,
	EXITED
};

struct thread {
	enum whereabouts where;
	uint64_t since;
	bool is_woken;
	struct pd_resolved sample;
	PD_VEC(struct pd_location) frames;
	struct pd_buf comm, fields;
};

/* The kernel counts a wait as one for I/O if it goes through io_schedule or its kin. */
static void find_io_waits(struct blocked *blocked)
{
	struct pd_kallsyms list;
	struct pd_kallsym symbol;
	struct pd_error ignored;
	uint64_t start = 0;

	if (pd_kallsyms_open(&list, PD_KALLSYMS, &ignored) < 0)
		return;
	while (pd_kallsyms_next(&list, &symbol, &ignored) > 0 && !symbol.module.len &&
	       !pd_str_is(symbol.name, "_etext")) {
		if (start && symbol.address > start) {
			pd_vec_push(&blocked->io_waits, (struct code){ start, symbol.address });
			start = 0;
		}
		if (pd_str_starts(symbol.name, "io_schedule") ||
		    pd_str_is(symbol.name, "mutex_lock_io"))
			start = symbol.address;
	}
	pd_kallsyms_close(&list);
}

void blocked_init(struct blocked *blocked, const struct pd_plan *plan,
		  const struct pd_formats *formats,
		  void (*emit)(void *context, const struct pd_resolved *sample), void *context)
{
	const struct pd_sampling *sampling = plan->sampling;
	const struct pd_tracepoint *waking =
		sampling->wakers
			? pd_formats_find(formats, pd_plan_tracker(plan)[-1].event->attr.config)
			: NULL;

	*blocked =
		(struct blocked){ sampling->blocked == PD_BLOCKED_WALL, emit, .context = context };
	if (sampling->blocked)
		find_io_waits(blocked);
	for (size_t i = 0; waking && i < waking->arguments.count; i++)
		if (!strcmp(waking->arguments.items[i].name, "pid"))
			blocked->woken_at = waking->arguments.items[i].offset;
}

/* A perf.data keeps these fields in a note. */
static void add_field(struct pd_resolved *sample, struct pd_buf *fields, const char *key,
		      struct pd_str value)
{
	size_t before = fields->len;

	pd_buf_printf(fields, "\t%s=", key);
	pd_escape(fields, value);
	sample->fields = pd_buf_str(fields);
	sample->noted_fields_len += fields->len - before;
}

static void add_id_field(struct pd_resolved *sample, struct pd_buf *fields, const char *key,
			 int32_t id)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", id);
	add_field(sample, fields, key, pd_str(text));
}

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
	thread->is_woken = false;
	thread->since = sample->time;
}

void blocked_add_running(struct blocked *blocked, const struct pd_resolved *sample)
{
	struct pd_resolved running = *sample;

	copy_text(&blocked->fields, sample->fields);
	add_field(&running, &blocked->fields, "state", PD_STR("running"));
	blocked->emit(blocked->context, &running);
}

static int32_t woken_tid(const struct blocked *blocked, const struct pd_perf_sample *waking)
{
	return blocked->woken_at && blocked->woken_at + sizeof(int32_t) <= waking->raw.len
		       ? (int32_t)pd_load_u32(waking->raw.ptr + blocked->woken_at, false)
		       : -1;
}

bool blocked_is_woken_by(const struct blocked *blocked, const struct pd_perf_sample *waking)
{
	const struct thread *thread = pd_map_get(&blocked->threads, woken_tid(blocked, waking));

	return thread && (thread->where == AWAY || thread->where == LEAVING) && !thread->is_woken &&
	       waking->time > thread->since;
}

void blocked_add_waker(struct blocked *blocked, const struct pd_resolved *waking)
{
	int32_t tid = woken_tid(blocked, waking->parsed);
	struct thread *thread = get_thread(blocked, tid);
	bool in_interrupt = waking->parsed->raw.ptr[FLAGS_AT] & IN_INTERRUPT;
	struct pd_resolved waker = *waking;

	waker.parsed = NULL;
	waker.weight = waking->time - thread->since;
	/* The task that an interrupt happened to meet has no part in it. */
	if (in_interrupt) {
		waker.pid = waker.tid = 0;
		waker.comm = PD_STR("swapper");
		waker.depth = PD_MAX(waker.kernel_depth, (size_t)1);
		waker.cut = PD_CUT_NONE;
		waker.cgroup = waker.fields.len = waker.noted_fields_len = 0;
	}
	copy_text(&blocked->fields, waker.fields);
	add_field(&waker, &blocked->fields, "woke", thread->sample.comm);
	add_id_field(&waker, &blocked->fields, "woke_tid", tid);
	blocked->emit(blocked->context, &waker);
	thread->is_woken = true;
	add_field(&thread->sample, &thread->fields, "waker",
		  in_interrupt ? PD_STR("[interrupt]") : waking->comm);
	if (!in_interrupt)
		add_id_field(&thread->sample, &thread->fields, "waker_tid", waking->tid);
}

/* NULL if the sample cannot tell. */
static const char *state_of(const struct blocked *blocked, const struct pd_resolved *sample)
{
	struct pd_task_status status;

	if (is_made_up(sample))
		return pd_task_status(sample->tid, &status) && status.state == 'D' ? NULL
										   : "asleep";
	for (size_t i = 0; i < sample->kernel_depth; i++)
		for (size_t j = 0; j < blocked->io_waits.count; j++)
			if (sample->frames[i].address > blocked->io_waits.items[j].start &&
			    sample->frames[i].address <= blocked->io_waits.items[j].end)
				return "io";
	return blocked->io_waits.count && sample->kernel_depth > 1 ? "asleep" : NULL;
}

static void leave(struct blocked *blocked, struct thread *thread, bool preempted)
{
	const char *state = preempted ? "preempted" : state_of(blocked, &thread->sample);

	thread->where = preempted && !blocked->counts_preempted ? ON_CPU : AWAY;
	add_field(&thread->sample, &thread->fields, "state", pd_str(state ?: "blocked"));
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
		leave(blocked, thread, preempted);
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
	pd_buf_release(&blocked->fields);
	free(blocked->io_waits.items);
}
