#include "resolve/resolver.h"

#include "resolve/fields.h"
#include "resolve/order.h"

struct pd_resolver {
	struct pd_resolver_options options;
	struct pd_order order;
	struct pd_machine machine;
	struct pd_stack_builder stack;
	struct pd_buf fields;
	struct pd_map counters; /* the last totals, by id; each malloced */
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

static void resolve_sample(void *context, const struct pd_ordered_sample *ordered)
{
	struct pd_resolver *resolver = context;
	const struct pd_perf_sample *sample = &ordered->parsed;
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
	pd_stack_build(&resolver->stack, thread->process, ordered->deferred, &resolved);
	if (ordered->lacks_deferred)
		resolved.cut = PD_CUT_DEFERRED;
	resolver->fields.len = 0;
	pd_add_sample_fields(&resolver->fields, sample, &resolver->stack);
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

void pd_resolver_end_round(struct pd_resolver *resolver)
{
	pd_order_end_round(&resolver->order);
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
	pd_stack_builder_release(&resolver->stack);
	pd_machine_release(&resolver->machine);
	free(resolver);
}
