#include "resolve/order/queue.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

enum {
	CHUNK_BYTES = 512 << 10,
	SPILLED_CHUNK_BYTES = 4 << 20,
	MAX_SPARE_BYTES = 16 << 20, /* reusing a buffer saves a page fault for every 4 KiB */
};

struct pd_queue_chunk {
	struct pd_buf bytes;
	bool is_spilled; /* the bytes are a mapped temporary file */
	size_t holders;	 /* its records, and the queue while it may add more */
};

static struct pd_queue_chunk *new_chunk(struct pd_buf bytes, bool is_spilled)
{
	struct pd_queue_chunk *chunk = pd_alloc(1, sizeof(*chunk));

	*chunk = (struct pd_queue_chunk){ bytes, is_spilled, .holders = 1 };
	return chunk;
}

static void drop_chunk(struct pd_queue *queue, struct pd_queue_chunk *chunk)
{
	if (!chunk || --chunk->holders)
		return;
	queue->held_bytes -= chunk->bytes.len;
	if (chunk->is_spilled) {
		munmap(chunk->bytes.ptr, chunk->bytes.capacity);
	} else if (queue->spare_bytes + chunk->bytes.capacity <= MAX_SPARE_BYTES) {
		chunk->bytes.len = 0;
		queue->spare_bytes += chunk->bytes.capacity;
		pd_vec_push(&queue->spares, chunk->bytes);
	} else {
		pd_buf_release(&chunk->bytes);
	}
	free(chunk);
}

static struct pd_buf take_spare(struct pd_queue *queue)
{
	if (!queue->spares.count)
		return (struct pd_buf){ 0 };
	queue->spare_bytes -= queue->spares.items[--queue->spares.count].capacity;
	return queue->spares.items[queue->spares.count];
}

static int map_temporary_file(struct pd_buf *bytes, struct pd_error *err)
{
	int fd = pd_temporary_file(err), result = 0;

	if (fd < 0)
		return -1;
	*bytes = (struct pd_buf){ MAP_FAILED, .capacity = SPILLED_CHUNK_BYTES };
	/* A full disk must show here, not as a signal when a page is first written. */
	errno = posix_fallocate(fd, 0, SPILLED_CHUNK_BYTES);
	if (!errno)
		bytes->ptr = mmap(NULL, bytes->capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (bytes->ptr == MAP_FAILED)
		result = pd_temporary_file_failure(err);
	close(fd);
	return result;
}

static int start_chunk(struct pd_queue *queue, struct pd_error *err)
{
	bool spills = queue->max_held_bytes && queue->held_bytes > queue->max_held_bytes;
	struct pd_queue_chunk *full = queue->filling;
	struct pd_buf bytes;

	if (!spills) {
		bytes = take_spare(queue);
		pd_buf_room(&bytes, CHUNK_BYTES - 128);
	} else if (map_temporary_file(&bytes, err) < 0) {
		return -1;
	}
	if (full && full->is_spilled)
		madvise(full->bytes.ptr, full->bytes.capacity, MADV_DONTNEED);
	drop_chunk(queue, full);
	queue->filling = new_chunk(bytes, spills);
	return 0;
}

int pd_queue_add(struct pd_queue *queue, uint64_t time, struct pd_str record, bool lasting,
		 struct pd_error *err)
{
	struct pd_queue_entry entry = { time, record.ptr, NULL };

	if (!lasting) {
		struct pd_buf *copies = queue->filling ? &queue->filling->bytes : NULL;

		if ((!copies || record.len > copies->capacity - copies->len) &&
		    start_chunk(queue, err) < 0)
			return -1;
		entry.chunk = queue->filling;
		copies = &entry.chunk->bytes;
		entry.bytes = memcpy(copies->ptr + copies->len, record.ptr, record.len);
		copies->len += record.len;
		queue->held_bytes += record.len;
		entry.chunk->holders++;
	}
	pd_vec_push(&queue->entries, entry);
	queue->newest = PD_MAX(queue->newest, time);
	return 0;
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
	while (queue->spares.count)
		free(take_spare(queue).ptr);
	free(queue->spares.items);
	free(queue->entries.items);
	free(queue->runs.items);
}
