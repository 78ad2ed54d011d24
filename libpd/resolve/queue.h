/* Holds records back and gives them out by time; those of equal time in the order added. */
#ifndef PD_RESOLVE_QUEUE_H
#define PD_RESOLVE_QUEUE_H

#include "base/alloc.h"
#include "base/str.h"

struct pd_queue_entry {
	uint64_t time;
	const char *bytes;
	struct pd_queue_chunk *chunk; /* that holds the bytes, if they are a copy */
};

/* Entries that are in order already, as those from one ring are. */
struct pd_queue_run {
	uint64_t time; /* of the first */
	size_t first, end;
};

/* All zeroes is empty. */
struct pd_queue {
	PD_VEC(struct pd_queue_entry) entries;
	PD_VEC(struct pd_queue_run) runs;
	struct pd_queue_chunk *filling, *spare;
	size_t spare_count;
	size_t copied_bytes; /* in the chunks that are in use */
	uint64_t newest;
};

/* A record is at most 64 KiB. Unless it is copied, it must stay in place until given out. */
void pd_queue_add(struct pd_queue *order, uint64_t time, struct pd_str record, bool copy);

/* Give out every record that is no newer than the limit, or until `take` refuses one, which then
 * stays. `take` must not add any. */
void pd_queue_drain(struct pd_queue *order, uint64_t limit,
		    bool (*take)(void *context, const char *record), void *context);

void pd_queue_release(struct pd_queue *order);

#endif
