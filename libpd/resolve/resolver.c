#include "resolve/resolver.h"

#include "base/clock.h"
#include "elf/live.h"
#include "resolve/fields.h"
#include "resolve/languages.h"
#include "resolve/notes.h"
#include "resolve/order/order.h"

#define SWEEP_NANOSECONDS UINT64_C(3000000000)

struct pd_resolver {
	struct pd_resolver_options options;
	struct pd_order order;
	struct pd_machine machine;
	struct pd_stack_builder stack;
	struct pd_buf fields;
	struct pd_map counters; /* the last totals, by id; each malloced */
	uint64_t next_sweep;

	/* The last note about a sample, which comes next. */
	struct pd_buf note;
	struct pd_perf_origin noted;
};

static uint64_t growth(struct pd_map *totals, struct pd_perf_counter counter)
{
	uint64_t *total = pd_map_get(totals, counter.id), before;

	if (!total) {
		total = pd_alloc(1, sizeof(*total));
		pd_map_put(totals, counter.id, total);
	}
	before = *total;
	*total = counter.value;
	return counter.value >= before ? counter.value - before : counter.value;
}

/* A sample that read counters stands for one of each that has grown. */
static void deliver_counters(struct pd_resolver *resolver, struct pd_thread *thread,
			     struct pd_resolved *resolved)
{
	const struct pd_perf_sample *sample = resolved->parsed;
	const struct perf_event_attr *attr = &sample->event->attr;
	bool per_thread = attr->inherit && (attr->sample_type & PERF_SAMPLE_TID);

	for (size_t i = 0; i < pd_perf_counter_count(sample); i++) {
		struct pd_perf_counter counter = pd_perf_counter(sample, i);

		resolved->event = pd_perf_events_find(resolver->options.events, counter.id);
		if (!resolved->event)
			continue;
		resolved->weight =
			growth(per_thread ? &thread->counters : &resolver->counters, counter);
		if (resolved->weight)
			resolver->options.on_sample(resolver->options.context, resolved);
	}
}

/* The body lasts until the next note. */
static enum pd_note_kind take_note(struct pd_resolver *resolver, struct pd_resolved *resolved,
				   struct pd_cursor *body)
{
	enum pd_note_kind kind = PD_NOTE_NONE;

	if (resolver->note.len && resolver->noted.time == resolved->time &&
	    resolver->noted.tid == resolved->tid) {
		struct pd_perf_record note =
			pd_perf_record_at(resolver->note.ptr, resolver->options.events->swapped);

		kind = pd_note_parse(&note, body);
	}
	resolver->note.len = 0;
	resolver->stack.captured = (struct pd_str){ 0 };
	if (kind == PD_NOTE_CAPTURE && resolver->options.live) {
		resolved->read_until = pd_take_u64(body);
		resolver->stack.captured = pd_take_bytes(body, pd_take_u64(body));
	}
	return kind;
}

/* Gives the fields that a note has for the sample. */
static struct pd_str add_names(struct pd_resolver *resolver, struct pd_resolved *resolved,
			       const struct pd_cursor *noted_stack)
{
	struct pd_str fields = { 0 };

	if (resolved->repeat)
		return fields;
	if (resolver->options.live) {
		pd_languages_add(&resolver->stack, resolved);
	} else if (noted_stack) {
		fields = pd_notes_take_stack(&resolver->stack, *noted_stack, resolved);
		resolver->stack.jit = NULL;
		resolver->stack.has_jit_frames = false;
	}
	resolved->frames = resolver->stack.frames.items;
	resolved->depth = resolver->stack.frames.count;
	return fields;
}

static void resolve_sample(void *context, const struct pd_ordered_sample *ordered)
{
	struct pd_resolver *resolver = context;
	const struct pd_perf_sample *sample = &ordered->parsed;
	const struct perf_event_attr *attr = &sample->event->attr;
	struct pd_thread *thread = pd_tasks_get(&resolver->machine.tasks, sample->pid, sample->tid);
	struct pd_resolved resolved;
	struct pd_str noted_fields;
	enum pd_note_kind noted;
	struct pd_cursor note;
	size_t other_fields;

	if (resolver->options.wants &&
	    !resolver->options.wants(resolver->options.context, sample,
				     pd_process_name(&resolver->machine.tasks, thread->process)))
		return;
	resolved.event = sample->event;
	resolved.cgroup = sample->cgroup;
	resolved.parsed = sample;
	resolved.time = sample->time;
	resolved.has_time = attr->sample_type & PERF_SAMPLE_TIME;
	resolved.weight = sample->period;
	resolved.pid = sample->pid;
	resolved.tid = sample->tid;
	resolved.cpu = sample->cpu;
	resolved.comm = pd_buf_str(&thread->comm);
	resolved.unread = NULL;
	resolved.read_until = 0;
	resolver->stack.may_repeat =
		!resolver->options.live && !resolver->note.len && !ordered->lacks_deferred;
	noted = take_note(resolver, &resolved, &note);
	pd_stack_build(&resolver->stack, thread->process, ordered->deferred, &resolved);
	if (ordered->lacks_deferred)
		resolved.cut = PD_CUT_DEFERRED;
	noted_fields = add_names(resolver, &resolved, noted == PD_NOTE_STACK ? &note : NULL);
	resolver->fields.len = 0;
	pd_add_sample_fields(&resolver->fields, sample, &resolver->stack);
	other_fields = resolver->fields.len;
	pd_add_jit_fields(&resolver->fields, attr, &resolver->stack);
	pd_buf_add_str(&resolver->fields, noted_fields);
	resolved.noted_fields_len = resolver->fields.len - other_fields;
	resolved.fields = pd_buf_str(&resolver->fields);
	if (sample->counters.count && (attr->read_format & PERF_FORMAT_ID))
		deliver_counters(resolver, thread, &resolved);
	else
		resolver->options.on_sample(resolver->options.context, &resolved);
}

static void follow_record(void *context, const struct pd_perf_event *event,
			  const struct pd_perf_record *record)
{
	struct pd_resolver *resolver = context;
	struct pd_cursor body;
	enum pd_note_kind kind = pd_note_parse(record, &body);

	if (kind == PD_NOTE_NAME) {
		pd_notes_take_name(&resolver->machine, body);
	} else if (kind) {
		resolver->note.len = 0;
		pd_buf_add(&resolver->note, record->bytes, record->size);
		resolver->noted = pd_perf_record_origin(event, record);
	}
	if (kind)
		return;
	pd_machine_apply(&resolver->machine, event, record);
	if (resolver->options.on_record)
		resolver->options.on_record(resolver->options.context, event, record);
}

struct pd_resolver *pd_resolver_open(const struct pd_resolver_options *options)
{
	struct pd_resolver *resolver = pd_alloc(1, sizeof(*resolver));

	resolver->options = *options;
	/* Stack copies hold secrets, so a live recording keeps them off the disk. */
	resolver->order = (struct pd_order){ .events = options->events,
					     .may_spill = !options->live,
					     .context = resolver,
					     .on_sample = resolve_sample,
					     .on_record = follow_record };
	resolver->next_sweep = pd_clock(CLOCK_MONOTONIC) + SWEEP_NANOSECONDS;
	pd_machine_init(&resolver->machine, &resolver->options);
	pd_stack_builder_init(&resolver->stack, &resolver->machine);
	return resolver;
}

void pd_resolver_add_build_id(struct pd_resolver *resolver, struct pd_str path,
			      const struct pd_build_id *id)
{
	pd_machine_add_build_id(&resolver->machine, path, id);
}

int pd_resolver_add(struct pd_resolver *resolver, const struct pd_perf_record *record, bool lasting,
		    struct pd_error *err)
{
	const struct pd_perf_event *event = pd_perf_record_event(resolver->options.events, record);

	if (event && (record->type == PERF_RECORD_SAMPLE ||
		      pd_machine_preview(&resolver->machine, event, record)))
		return pd_order_add(&resolver->order, event, record, lasting, err);
	resolver->order.malformed++;
	return 0;
}

static void forget_rules(void *unwinder, const struct pd_object *object)
{
	pd_unwinder_forget(unwinder, object);
}

/* A long recording must not hold every program that ever ran. */
static void sweep(struct pd_resolver *resolver)
{
	uint64_t now = pd_clock(CLOCK_MONOTONIC);

	if (now < resolver->next_sweep)
		return;
	resolver->next_sweep = now + SWEEP_NANOSECONDS;
	pd_tasks_mark_objects(&resolver->machine.tasks);
	pd_objects_close_idle(resolver->options.objects, forget_rules, resolver->stack.unwinder);
}

void pd_resolver_end_round(struct pd_resolver *resolver)
{
	pd_order_end_round(&resolver->order);
	if (resolver->options.live)
		sweep(resolver);
}

uint64_t pd_resolver_watch(struct pd_resolver *resolver)
{
	return pd_jits_watch(&resolver->machine.jits);
}

const struct pd_machine *pd_resolver_machine(const struct pd_resolver *resolver)
{
	return &resolver->machine;
}

uint64_t pd_resolver_malformed(const struct pd_resolver *resolver)
{
	return resolver->order.malformed;
}

void pd_resolver_finish(struct pd_resolver *resolver)
{
	pd_order_finish(&resolver->order);
}

void pd_resolver_close(struct pd_resolver *resolver)
{
	if (!resolver)
		return;
	pd_order_release(&resolver->order);
	pd_map_release(&resolver->counters, free);
	pd_buf_release(&resolver->fields);
	pd_buf_release(&resolver->note);
	pd_stack_builder_release(&resolver->stack);
	pd_machine_release(&resolver->machine);
	free(resolver);
}
