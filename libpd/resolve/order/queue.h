/* Owns the records that wait for their turn, and gives them out by time; those of equal time in the
 * order added. */
#ifndef PD_RESOLVE_ORDER_QUEUE_H
#define PD_RESOLVE_ORDER_QUEUE_H

#include "base/buf.h"
#include "base/error.h"

struct pd_queue_entry {
	uint64_t time;
	const char *bytes;
	struct pd_queue_chunk *chunk; /* that holds the bytes; NULL if they are the caller's */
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
	struct pd_queue_chunk *filling; /* takes the next copy */
	PD_VEC(struct pd_buf) spares;
	size_t spare_bytes, held_bytes;
	size_t max_held_bytes; /* copies past this go to temporary files; 0 for no limit */
	uint64_t newest;
};

/* A record is at most 64 KiB. If it is lasting, the caller keeps it in place until it is given out.
 * Only a temporary file can fail. */
int pd_queue_add(struct pd_queue *queue, uint64_t time, struct pd_str record, bool lasting,
		 struct pd_error *err);

/* Give out every record that is no newer than the limit, or until `take` refuses one, which then
 * stays. `take` must not add any. */
void pd_queue_drain(struct pd_queue *queue, uint64_t limit,
		    bool (*take)(void *context, const char *record), void *context);

void pd_queue_release(struct pd_queue *queue);

#endif
