#include "sampling/reader.h"

#include "perf/compose.h"
#include "sampling/attach.h"

/* The kernel leaves the whole room for a stack copy, however little of it is filled. */
static void add_sample(struct collector *collector, const struct pd_perf_record *record)
{
	const struct pd_perf_event *event = pd_perf_record_event(&collector->plan->opened, record);
	struct pd_buf *batch = &collector->batch;
	size_t start = batch->len;
	struct pd_perf_sample sample;
	const char *field, *after;

	if (!event || !(event->attr.sample_type & PERF_SAMPLE_STACK_USER) ||
	    !pd_perf_parse_sample(event, record, &sample) || !sample.user_registers.abi) {
		pd_buf_add(batch, record->bytes, record->size);
		return;
	}
	field = sample.stack.ptr - sizeof(uint64_t);
	after = sample.stack.ptr + pd_load_u64(field, false);
	if (after > sample.stack.ptr)
		after += sizeof(uint64_t);
	pd_buf_add_str(batch, pd_str_between(record->bytes, field));
	pd_compose_stack(batch, &sample);
	pd_buf_add_str(batch, pd_str_between(after, record->bytes + record->size));
	pd_compose_end(batch, start);
}

/* Returns the number of samples that it had no room for. */
static uint64_t empty_ring(struct collector *collector, struct pd_ring *ring, bool has_room)
{
	struct pd_perf_record record;
	uint64_t turned_away = 0, lost;

	ring_begin(ring);
	while (ring_next(collector->rings, ring, &record)) {
		if (record.type == PERF_RECORD_LOST && pd_perf_parse_lost(&record, &lost)) {
			*(ring->tracks ? &collector->lost_tracking : &collector->overflowed) +=
				lost;
			if (ring->tracks)
				continue;
		}
		if (record.type != PERF_RECORD_SAMPLE)
			pd_buf_add(&collector->batch, record.bytes, record.size);
		else if (has_room)
			add_sample(collector, &record);
		else
			turned_away++;
	}
	ring_end(ring);
	return turned_away;
}

void collect(struct collector *collector, bool ends_round)
{
	bool has_room = handoff_backlog(collector->queue) <= collector->plan->sampling->max_backlog;
	uint64_t turned_away = 0;

	for (size_t i = 0; i < collector->rings->all.count; i++)
		turned_away += empty_ring(collector, &collector->rings->all.items[i], has_room);
	if (turned_away)
		pd_compose_lost(&collector->batch, turned_away, false, (struct pd_sample_id){ 0 });
	collector->turned_away += turned_away;
	if (ends_round)
		pd_compose_round(&collector->batch);
	handoff_give(collector->queue, &collector->batch);
}

static bool any_was_full(const struct pd_rings *rings)
{
	for (size_t i = 0; i < rings->sample_rings; i++)
		if (rings->all.items[i].was_full)
			return true;
	return false;
}

/* The kernel tells of an overflow with the next record that fits, and now there will be none. Its
 * own count makes up for that, but only then: it can also rise while the rings are empty. */
void collect_last(struct collector *collector)
{
	uint64_t overflowed;

	collect(collector, false);
	overflowed = any_was_full(collector->rings) ? pd_attach_count_lost(collector->plan) : 0;
	if (overflowed > collector->overflowed) {
		pd_compose_lost(&collector->batch, overflowed - collector->overflowed, false,
				(struct pd_sample_id){ 0 });
		collector->overflowed = overflowed;
		handoff_give(collector->queue, &collector->batch);
	}
	pd_buf_release(&collector->batch);
}
