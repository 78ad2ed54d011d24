#include "resolve/resolver.h"

#include "resolve/deferred.h"
#include "resolve/fields.h"
#include "resolve/queue.h"

/* How much may queue up behind a sample whose deferred chain has not come. */
enum {
	MAX_STALLED_RECORDS = 512 * 1024,
	MAX_STALLED_BYTES = 48 << 20
};

struct pd_resolver {
	struct pd_resolver_options options;
	struct pd_machine machine;
	struct pd_stack_builder stack;
	struct pd_buf fields;
	struct pd_map counters; /* the last totals, by id; each malloced */
	uint64_t malformed;

	struct pd_queue order;
	uint64_t newest_of_last_round;

	struct pd_deferred_chains deferred;
	bool stalled;		/* the oldest record is a sample that awaits its chain */
	uint64_t awaited;	/* the key of that */
	uint64_t give_up_below; /* samples older than this wait no longer */
};

struct pd_resolver *pd_resolver_open(const struct pd_resolver_options *options)
{
	struct pd_resolver *resolver = pd_alloc(1, sizeof(*resolver));

	resolver->options = *options;
	pd_machine_init(&resolver->machine, &resolver->options);
	pd_stack_builder_init(&resolver->stack, &resolver->machine);
	return resolver;
}

void pd_resolver_add_build_id(struct pd_resolver *resolver, struct pd_str path,
			      const struct pd_build_id *id)
{
	pd_machine_add_build_id(&resolver->machine, path, id);
}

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

static void resolve(struct pd_resolver *resolver, const struct pd_perf_sample *sample,
		    const struct pd_words *deferred, bool lacks_chain)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	struct pd_thread *thread = pd_tasks_get(&resolver->machine.tasks, sample->pid, sample->tid);
	struct pd_resolved resolved;

	resolved.event = sample->event;
	resolved.parsed = sample;
	resolved.time = sample->time;
	resolved.has_time = attr->sample_type & PERF_SAMPLE_TIME;
	resolved.weight = sample->period;
	resolved.pid = sample->pid;
	resolved.tid = sample->tid;
	resolved.cpu = sample->cpu;
	resolved.comm = pd_buf_str(&thread->comm);
	pd_stack_build(&resolver->stack, thread->process, deferred, &resolved);
	if (lacks_chain)
		resolved.cut = "deferred";
	resolver->fields.len = 0;
	pd_add_sample_fields(&resolver->fields, sample, &resolver->stack);
	resolved.fields = pd_buf_str(&resolver->fields);
	if (sample->counters.count && (attr->read_format & PERF_FORMAT_ID))
		deliver_counters(resolver, thread, &resolved);
	else
		resolver->options.on_sample(resolver->options.context, &resolved);
}

/* False if the sample may wait for its deferred chain, and does. */
static bool deliver_sample(struct pd_resolver *resolver, const struct pd_perf_event *event,
			   const struct pd_perf_record *record, bool may_wait)
{
	const struct pd_words *deferred = NULL;
	struct pd_perf_sample sample;
	bool has_cookie;
	uint64_t key;

	if (!event || !pd_perf_parse_sample(event, record, &sample)) {
		resolver->malformed++;
		return true;
	}
	has_cookie = pd_deferred_key(&sample, &key);
	if (has_cookie)
		deferred = pd_deferred_find(&resolver->deferred, key);
	if (has_cookie && !deferred && may_wait && sample.time >= resolver->give_up_below) {
		resolver->stalled = true;
		resolver->awaited = key;
		return false;
	}
	resolve(resolver, &sample, deferred, has_cookie && !deferred);
	return true;
}

static bool deliver(struct pd_resolver *resolver, const struct pd_perf_record *record,
		    bool may_wait)
{
	const struct pd_perf_event *event = pd_perf_record_event(resolver->options.events, record);

	if (record->type == PERF_RECORD_SAMPLE)
		return deliver_sample(resolver, event, record, may_wait);
	if (record->type == PD_RECORD_CALLCHAIN_DEFERRED)
		pd_deferred_forget(&resolver->deferred, event, record);
	pd_machine_apply(&resolver->machine, record);
	if (resolver->options.on_record)
		resolver->options.on_record(resolver->options.context, event, record);
	return true;
}

static bool deliver_in_turn(void *context, const char *bytes)
{
	struct pd_resolver *resolver = context;
	struct pd_perf_record record = pd_perf_record_at(bytes, resolver->options.events->swapped);

	/* A mapped file can change under its reader. */
	return record.size < sizeof(struct perf_event_header) || deliver(resolver, &record, true);
}

static bool preview(struct pd_resolver *resolver, const struct pd_perf_event *event,
		    const struct pd_perf_record *record)
{
	if (record->type == PD_RECORD_CALLCHAIN_DEFERRED)
		return pd_deferred_keep(&resolver->deferred, event, record);
	return record->type == PERF_RECORD_SAMPLE || pd_machine_preview(&resolver->machine, record);
}

bool pd_resolver_add(struct pd_resolver *resolver, const struct pd_perf_record *record,
		     enum pd_record_life life)
{
	const struct pd_perf_event *event = pd_perf_record_event(resolver->options.events, record);
	uint64_t time;

	if (!event || !preview(resolver, event, record))
		return false;
	time = pd_perf_record_time(event, record);
	/* Deferred chains need a queue even with no times, which then keeps the order of arrival.
	 */
	if ((time && time != UINT64_MAX) || (!event->sample_time_at && pd_defers_chains(event)))
		pd_queue_add(&resolver->order, time, (struct pd_str){ record->bytes, record->size },
			     life == PD_RECORD_FLEETING);
	else
		deliver(resolver, record, false);
	return true;
}

/* Past the limit, give up on the older half of the queue, so that this stays rare. */
static bool should_stay_stalled(struct pd_resolver *resolver)
{
	const struct pd_queue *order = &resolver->order;

	if (order->entries.count < MAX_STALLED_RECORDS && order->copied_bytes < MAX_STALLED_BYTES)
		return !pd_deferred_find(&resolver->deferred, resolver->awaited);
	resolver->give_up_below = PD_MAX(resolver->give_up_below,
					 order->entries.items[order->entries.count / 2].time + 1);
	return false;
}

static void deliver_up_to(struct pd_resolver *resolver, uint64_t time)
{
	if (resolver->stalled && should_stay_stalled(resolver))
		return;
	resolver->stalled = false;
	pd_queue_drain(&resolver->order, time, deliver_in_turn, resolver);
}

void pd_resolver_end_round(struct pd_resolver *resolver)
{
	deliver_up_to(resolver, resolver->newest_of_last_round);
	resolver->newest_of_last_round = resolver->order.newest;
}

size_t pd_resolver_backlog(const struct pd_resolver *resolver)
{
	return resolver->order.copied_bytes;
}

uint64_t pd_resolver_malformed(const struct pd_resolver *resolver)
{
	return resolver->malformed;
}

void pd_resolver_finish(struct pd_resolver *resolver)
{
	resolver->stalled = false;
	resolver->give_up_below = UINT64_MAX;
	deliver_up_to(resolver, UINT64_MAX);
}

void pd_resolver_close(struct pd_resolver *resolver)
{
	if (!resolver)
		return;
	pd_queue_release(&resolver->order);
	pd_deferred_release(&resolver->deferred);
	pd_map_release(&resolver->counters, free);
	pd_buf_release(&resolver->fields);
	pd_stack_builder_release(&resolver->stack);
	pd_machine_release(&resolver->machine);
	free(resolver);
}
