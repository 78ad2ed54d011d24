#include "resolve/order/order.h"

enum {
	/* How much may queue up behind a sample whose deferred chain has not come. */
	MAX_STALLED_RECORDS = 512 * 1024,
	MAX_STALLED_BYTES = 48 << 20,
	/* With rounds, what waits is soon given out, and a temporary file would be wasted. */
	MAX_HELD_BYTES = 32 << 20,
	MAX_HELD_BYTES_WITH_ROUNDS = 256 << 20
};

/* False if the sample may wait for its deferred chain, and does. */
static bool deliver_sample(struct pd_order *order, const struct pd_perf_event *event,
			   const struct pd_perf_record *record, bool may_wait)
{
	struct pd_ordered_sample sample;
	bool has_cookie;
	uint64_t key;

	if (!event || !pd_perf_parse_sample(event, record, &sample.parsed)) {
		order->malformed++;
		return true;
	}
	has_cookie = pd_deferred_key(&sample.parsed, &key);
	sample.deferred = has_cookie ? pd_deferred_find(&order->deferred, key) : NULL;
	sample.lacks_deferred = has_cookie && !sample.deferred;
	if (sample.lacks_deferred && may_wait && sample.parsed.time >= order->give_up_below) {
		order->stalled = true;
		order->awaited = key;
		return false;
	}
	order->on_sample(order->context, &sample);
	return true;
}

static bool deliver(struct pd_order *order, const struct pd_perf_record *record, bool may_wait)
{
	const struct pd_perf_event *event = pd_perf_record_event(order->events, record);

	if (record->type == PERF_RECORD_SAMPLE)
		return deliver_sample(order, event, record, may_wait);
	if (record->type == PD_RECORD_CALLCHAIN_DEFERRED)
		pd_deferred_forget(&order->deferred, event, record);
	order->on_record(order->context, event, record);
	return true;
}

static bool deliver_in_turn(void *context, const char *bytes)
{
	struct pd_order *order = context;
	struct pd_perf_record record = pd_perf_record_at(bytes, order->events->swapped);

	/* A mapped file can change under its reader. */
	return record.size < sizeof(struct perf_event_header) || deliver(order, &record, true);
}

int pd_order_add(struct pd_order *order, const struct pd_perf_event *event,
		 const struct pd_perf_record *record, bool lasting, struct pd_error *err)
{
	uint64_t time = pd_perf_record_time(event, record);

	if (record->type == PD_RECORD_CALLCHAIN_DEFERRED &&
	    !pd_deferred_keep(&order->deferred, event, record)) {
		order->malformed++;
		return 0;
	}
	/* Samples without times wait only for deferred chains, in the order of arrival. */
	if ((!time || time == UINT64_MAX) && (event->sample_time_at || !pd_defers_chains(event))) {
		deliver(order, record, false);
		return 0;
	}
	if (order->may_spill)
		order->queue.max_held_bytes =
			order->has_rounds ? MAX_HELD_BYTES_WITH_ROUNDS : MAX_HELD_BYTES;
	return pd_queue_add(&order->queue, time, (struct pd_str){ record->bytes, record->size },
			    lasting, err);
}

/* Past the limit, give up on the older half of the queue, so that this stays rare. */
static bool should_stay_stalled(struct pd_order *order)
{
	const struct pd_queue *queue = &order->queue;

	if (queue->entries.count < MAX_STALLED_RECORDS && queue->held_bytes < MAX_STALLED_BYTES)
		return !pd_deferred_find(&order->deferred, order->awaited);
	order->give_up_below = PD_MAX(order->give_up_below,
				      queue->entries.items[queue->entries.count / 2].time + 1);
	return false;
}

void pd_order_end_round(struct pd_order *order)
{
	if (!order->stalled || !should_stay_stalled(order)) {
		order->stalled = false;
		pd_queue_drain(&order->queue, order->newest_of_last_round, deliver_in_turn, order);
	}
	order->newest_of_last_round = order->queue.newest;
	order->has_rounds = true;
}

void pd_order_finish(struct pd_order *order)
{
	order->give_up_below = UINT64_MAX;
	pd_queue_drain(&order->queue, UINT64_MAX, deliver_in_turn, order);
}

void pd_order_release(struct pd_order *order)
{
	pd_queue_release(&order->queue);
	pd_deferred_release(&order->deferred);
}
