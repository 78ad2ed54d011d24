#include "sampling/chunks.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
	CHUNK_SIZE = 512 << 10,
	CHUNKS_MAPPED = 64,
	ROUNDS_IN_USE = 3,
	ROUNDS_KEPT_IDLE = 20,
};

struct pd_chunk {
	struct pd_chunk *next;
	_Atomic uint64_t free_from; /* the round, or 0 while it is being read */
	char bytes[];
};

/* Many are mapped at once, as mmap waits for a lock that a starved thread may be holding. The first
 * write to a mapping takes that lock too. */
static bool map_more(struct pd_chunks *chunks)
{
	size_t size = (size_t)CHUNKS_MAPPED * CHUNK_SIZE;
	char *more = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (more == MAP_FAILED)
		return false;
	madvise(more, size, MADV_NOHUGEPAGE);
	*more = 0;
	chunks->unused = more;
	chunks->unused_size = size;
	return true;
}

static struct pd_chunk *get_empty(struct pd_chunks *chunks)
{
	struct pd_chunk *chunk = chunks->emptied;

	if (chunk) {
		chunks->emptied = chunk->next;
	} else if (chunks->unused_size || map_more(chunks)) {
		chunk = (struct pd_chunk *)chunks->unused;
		chunks->unused += CHUNK_SIZE;
		chunks->unused_size -= CHUNK_SIZE;
	}
	return chunk;
}

/* Reuse a chunk that the reader is done with, and empty those that have long been idle. */
static struct pd_chunk *get_chunk(struct pd_chunks *chunks, uint64_t round)
{
	uint64_t free_from;

	while ((free_from = chunks->oldest->free_from) && free_from <= round) {
		struct pd_chunk *chunk = chunks->oldest;

		chunks->oldest = chunk->next;
		if (free_from + ROUNDS_KEPT_IDLE >= round)
			return chunk;
		madvise(chunk, CHUNK_SIZE, MADV_DONTNEED);
		chunk->next = chunks->emptied;
		chunks->emptied = chunk;
	}
	return get_empty(chunks);
}

/* Both threads leave a chunk by this rule. */
static bool is_full(size_t used)
{
	return sizeof(struct pd_chunk) + used + PD_LONGEST_RECORD > CHUNK_SIZE;
}

static void unmap_list(struct pd_chunk *chunk)
{
	for (struct pd_chunk *next; chunk; chunk = next) {
		next = chunk->next;
		munmap(chunk, CHUNK_SIZE);
	}
}

bool pd_chunks_open(struct pd_chunks *chunks)
{
	chunks->oldest = chunks->newest = chunks->current = get_empty(chunks);
	return chunks->oldest;
}

void pd_chunks_close(struct pd_chunks *chunks)
{
	unmap_list(chunks->oldest);
	unmap_list(chunks->emptied);
	if (chunks->unused_size)
		munmap(chunks->unused, chunks->unused_size);
}

char *pd_chunks_room(struct pd_chunks *chunks, uint64_t round)
{
	if (is_full(chunks->write_at)) {
		struct pd_chunk *chunk = get_chunk(chunks, round);

		if (!chunk)
			return NULL;
		chunk->next = NULL;
		chunk->free_from = 0;
		chunks->newest = chunks->newest->next = chunk;
		chunks->write_at = 0;
	}
	return chunks->newest->bytes + chunks->write_at;
}

void pd_chunks_touch(struct pd_chunks *chunks, size_t bytes)
{
	memset(chunks->newest->bytes + chunks->write_at, 0,
	       CHUNK_SIZE - sizeof(struct pd_chunk) - chunks->write_at);
	memset(chunks->unused, 0, PD_MIN(chunks->unused_size, bytes));
}

struct pd_perf_record pd_chunks_take(struct pd_chunks *chunks, uint64_t round)
{
	struct pd_perf_record record;

	if (is_full(chunks->read_at)) {
		struct pd_chunk *left = chunks->current;

		chunks->current = left->next;
		chunks->read_at = 0;
		left->free_from = round + ROUNDS_IN_USE;
	}
	record = pd_perf_record_at(chunks->current->bytes + chunks->read_at, false);
	chunks->read_at += record.size;
	return record;
}
