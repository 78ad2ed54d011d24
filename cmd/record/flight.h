/* The memory of --last: the latest records, in parts that each stand alone. */
#ifndef PD_RECORD_FLIGHT_H
#define PD_RECORD_FLIGHT_H

#include "perfdata/writer.h"

struct flight_part {
	struct pd_buf records, build_ids;
	uint64_t first_time, last_time; /* of its samples */
	uint64_t end;
};

/* Set the first two and zero the rest. */
struct flight {
	uint64_t length, max_bytes;

	PD_VEC(struct flight_part) parts; /* the oldest first */
	uint64_t bytes;
	bool was_short; /* parts were dropped for want of memory */
};

/* Whether the writer holds enough to make a part. */
bool flight_wants_part(const struct flight *flight, const struct pd_writer *writer, uint64_t now);
/* Take the writer's records and build ids, and drop the parts that are no longer wanted. */
void flight_add_part(struct flight *flight, struct pd_writer *writer, uint64_t now);
/* Give the writer a copy of a part, after the ones before it. */
void flight_write_part(const struct flight_part *part, struct pd_writer *writer);
void flight_release(struct flight *flight);

#endif
