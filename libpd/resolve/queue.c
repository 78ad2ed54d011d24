#include "resolve/queue.h"

enum {
	CHUNK_BYTES = 512 * 1024,
	MAX_SPARE_CHUNKS = 32, /* reusing one saves a page fault for every 4 KiB */
};

struct pd_queue_chunk {
	struct pd_queue_chunk *next_spare;
	size_t used;
	size_t holders; /* its records, and the order while it fills the chunk */
	char bytes[];
};

static void drop_chunk(struct pd_queue *queue, struct pd_queue_chunk *chunk)
{
	if (!chunk || --chunk->holders)
		return;
	queue->copied_bytes -= chunk->used;
	if (queue->spare_count == MAX_SPARE_CHUNKS) {
		free(chunk);
		return;
	}
	chunk->next_spare = queue->spare;
	queue->spare = chunk;
	queue->spare_count++;
}

static struct pd_queue_chunk *empty_chunk(struct pd_queue *queue)
{
	struct pd_queue_chunk *chunk = queue->spare;

	if (chunk) {
		queue->spare = chunk->next_spare;
		queue->spare_count--;
	} else {
		chunk = pd_realloc(NULL, 1, sizeof(*chunk) + CHUNK_BYTES);
	}
	chunk->used = 0;
	chunk->holders = 1;
	return chunk;
}

static const char *copy_record(struct pd_queue *queue, struct pd_str record)
{
	struct pd_queue_chunk *chunk = queue->filling;

	if (!chunk || record.len > CHUNK_BYTES - chunk->used) {
		drop_chunk(queue, chunk);
		chunk = queue->filling = empty_chunk(queue);
	}
	chunk->holders++;
	chunk->used += record.len;
	queue->copied_bytes += record.len;
	return memcpy(chunk->bytes + chunk->used - record.len, record.ptr, record.len);
}

void pd_queue_add(struct pd_queue *queue, uint64_t time, struct pd_str record, bool copy)
{
	struct pd_queue_entry entry = { time, record.ptr, NULL };

	if (copy) {
		entry.bytes = copy_record(queue, record);
		entry.chunk = queue->filling;
	}
	pd_vec_push(&queue->entries, entry);
	queue->newest = PD_MAX(queue->newest, time);
}

static bool goes_first(const struct pd_queue_run *a, const struct pd_queue_run *b)
{
	return a->time != b->time ? a->time < b->time : a->first < b->first;
}

static void sift_down(struct pd_queue_run *heap, size_t count, size_t at)
{
	struct pd_queue_run run = heap[at];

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
static void gather_runs(struct pd_queue *queue, uint64_t limit)
{
	const struct pd_queue_entry *entries = queue->entries.items;

	queue->runs.count = 0;
	for (size_t first = 0, end; first < queue->entries.count; first = end) {
		end = first + 1;
		if (entries[first].time > limit)
			continue;
		while (end < queue->entries.count && entries[end].time <= limit &&
		       entries[end].time >= entries[end - 1].time)
			end++;
		pd_vec_push(&queue->runs, (struct pd_queue_run){ entries[first].time, first, end });
	}
	for (size_t i = queue->runs.count / 2; i-- > 0;)
		sift_down(queue->runs.items, queue->runs.count, i);
}

void pd_queue_drain(struct pd_queue *queue, uint64_t limit,
		    bool (*take)(void *context, const char *record), void *context)
{
	struct pd_queue_entry *entries = queue->entries.items;
	size_t kept = 0;

	gather_runs(queue, limit);
	while (queue->runs.count) {
		struct pd_queue_run *heap = queue->runs.items;
		struct pd_queue_entry *entry = &entries[heap->first++];

		if (heap->first < heap->end) {
			heap->time = entries[heap->first].time;
			__builtin_prefetch(entries[heap->first].bytes);
			__builtin_prefetch(entries[heap->first].bytes + 64);
		} else {
			*heap = heap[--queue->runs.count];
		}
		sift_down(heap, queue->runs.count, 0);
		if (!take(context, entry->bytes))
			break;
		drop_chunk(queue, entry->chunk);
		entry->bytes = NULL;
	}
	for (size_t i = 0; i < queue->entries.count; i++)
		if (entries[i].bytes)
			entries[kept++] = entries[i];
	queue->entries.count = kept;
}

void pd_queue_release(struct pd_queue *queue)
{
	for (size_t i = 0; i < queue->entries.count; i++)
		drop_chunk(queue, queue->entries.items[i].chunk);
	drop_chunk(queue, queue->filling);
	while (queue->spare)
		free(empty_chunk(queue));
	free(queue->entries.items);
	free(queue->runs.items);
}
