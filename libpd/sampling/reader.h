/* Empties the rings into the worker's queue. It does nothing slow, so that they do not overflow. */
#ifndef PD_SAMPLING_READER_H
#define PD_SAMPLING_READER_H

#include "cmd/record/handoff.h"
#include "sampling/rings.h"

/* Set the first three and zero the rest. */
struct collector {
	const struct pd_plan *plan;
	struct pd_rings *rings;
	struct handoff *queue;

	struct pd_buf batch;	/* the caller may add records of its own */
	uint64_t overflowed;	/* samples that found their ring full */
	uint64_t turned_away;	/* samples for which the queue had no room */
	uint64_t lost_tracking; /* records of tasks and mappings that found their ring full */
};

/* Empty every ring, and hand over the batch. */
void collect(struct collector *collector, bool ends_round);

/* The last time, once the events are disabled. */
void collect_last(struct collector *collector);

#endif
