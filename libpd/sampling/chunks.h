/* A queue of records from one thread to one other, in a list of chunks. The writer adds and reuses
 * chunks; the reader only marks those that it has left. Neither takes a lock or calls malloc. The
 * caller keeps count of the bytes that wait, and of the rounds. */
#ifndef PD_SAMPLING_CHUNKS_H
#define PD_SAMPLING_CHUNKS_H

#include "perf/record.h"

struct pd_chunks {
	/* The writer's. */
	struct pd_chunk *oldest, *newest, *emptied;
	char *unused; /* mapped for more chunks */
	size_t unused_size;
	size_t write_at; /* add to it the size of each record written */

	/* The reader's. */
	struct pd_chunk *current;
	size_t read_at;
};

/* Zero it first. False, with errno, if there is no memory. */
bool pd_chunks_open(struct pd_chunks *chunks);
void pd_chunks_close(struct pd_chunks *chunks);

/* Where a record of any size can go, or NULL if memory has run out. */
char *pd_chunks_room(struct pd_chunks *chunks, uint64_t round);

/* For the writer: have about this much more written without a page fault. */
void pd_chunks_touch(struct pd_chunks *chunks, size_t bytes);

/* There must be one. It stays in place until the round has risen by three. */
struct pd_perf_record pd_chunks_take(struct pd_chunks *chunks, uint64_t round);

#endif
