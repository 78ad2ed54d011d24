#include "resolve/queue.h"

enum {
	CHUNK_BYTES = 512 * 1024,
	MAX_SPARE_CHUNKS = 32, /* reusing one saves a page fault for every 4 KiB */
};

struct pd_order_chunk {
	struct pd_order_chunk *next_spare;
	size_t used;
	size_t holders; /* its records, and the order while it fills the chunk */
	char bytes[];
};

static void drop_chunk(struct pd_order *order, struct pd_order_chunk *chunk)
{
	if (!chunk || --chunk->holders)
		return;
	order->copied_bytes -= chunk->used;
	if (order->spare_count == MAX_SPARE_CHUNKS) {
		free(chunk);
		return;
	}
	chunk->next_spare = order->spare;
	order->spare = chunk;
	order->spare_count++;
}

static struct pd_order_chunk *empty_chunk(struct pd_order *order)
{
	struct pd_order_chunk *chunk = order->spare;

	if (chunk) {
		order->spare = chunk->next_spare;
		order->spare_count--;
	} else {
		chunk = pd_realloc(NULL, 1, sizeof(*chunk) + CHUNK_BYTES);
	}
	chunk->used = 0;
	chunk->holders = 1;
	return chunk;
}

static const char *copy_record(struct pd_order *order, struct pd_str record)
{
	struct pd_order_chunk *chunk = order->filling;

	if (!chunk || record.len > CHUNK_BYTES - chunk->used) {
		drop_chunk(order, chunk);
		chunk = order->filling = empty_chunk(order);
	}
	chunk->holders++;
	chunk->used += record.len;
	order->copied_bytes += record.len;
	return memcpy(chunk->bytes + chunk->used - record.len, record.ptr, record.len);
}

void pd_order_add(struct pd_order *order, uint64_t time, struct pd_str record, bool copy)
{
	struct pd_order_entry entry = { time, record.ptr, NULL };

	if (copy) {
		entry.bytes = copy_record(order, record);
		entry.chunk = order->filling;
	}
	pd_vec_push(&order->entries, entry);
	order->newest = PD_MAX(order->newest, time);
}

static bool goes_first(const struct pd_order_run *a, const struct pd_order_run *b)
{
	return a->time != b->time ? a->time < b->time : a->first < b->first;
}

static void sift_down(struct pd_order_run *heap, size_t count, size_t at)
{
	struct pd_order_run run = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && goes_first(&heap[child + 1], &heap[child]))
			child++;
		if (goes_first(&run, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = run;
}

/* Make a heap of the runs that the entries up to the limit form. */
static void gather_runs(struct pd_order *order, uint64_t limit)
{
	const struct pd_order_entry *entries = order->entries.items;

	order->runs.count = 0;
	for (size_t first = 0, end; first < order->entries.count; first = end) {
		end = first + 1;
		if (entries[first].time > limit)
			continue;
		while (end < order->entries.count && entries[end].time <= limit &&
		       entries[end].time >= entries[end - 1].time)
			end++;
		pd_vec_push(&order->runs, (struct pd_order_run){ entries[first].time, first, end });
	}
	for (size_t i = order->runs.count / 2; i-- > 0;)
		sift_down(order->runs.items, order->runs.count, i);
}

void pd_order_drain(struct pd_order *order, uint64_t limit,
		    bool (*take)(void *context, const char *record), void *context)
{
	struct pd_order_entry *entries = order->entries.items;
	size_t kept = 0;

	gather_runs(order, limit);
	while (order->runs.count) {
		struct pd_order_run *heap = order->runs.items;
		struct pd_order_entry *entry = &entries[heap->first++];

		if (heap->first < heap->end) {
			heap->time = entries[heap->first].time;
			__builtin_prefetch(entries[heap->first].bytes);
			__builtin_prefetch(entries[heap->first].bytes + 64);
		} else {
			*heap = heap[--order->runs.count];
		}
		sift_down(heap, order->runs.count, 0);
		if (!take(context, entry->bytes))
			break;
		drop_chunk(order, entry->chunk);
		entry->bytes = NULL;
	}
	for (size_t i = 0; i < order->entries.count; i++)
		if (entries[i].bytes)
			entries[kept++] = entries[i];
	order->entries.count = kept;
}

void pd_order_release(struct pd_order *order)
{
	for (size_t i = 0; i < order->entries.count; i++)
		drop_chunk(order, order->entries.items[i].chunk);
	drop_chunk(order, order->filling);
	while (order->spare)
		free(empty_chunk(order));
	free(order->entries.items);
	free(order->runs.items);
}
