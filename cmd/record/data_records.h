/* The records of a perf.data. A sample is written anew from what it resolved to, so that it can
 * have an unwound chain in place of its stack copy; the others get their build ids and the file's
 * ids. */
#ifndef PD_RECORD_DATA_RECORDS_H
#define PD_RECORD_DATA_RECORDS_H

#include "resolve/resolved.h"
#include "sampling/plan.h"

/* What the features say about the records. */
struct data_summary {
	uint64_t first_time, last_time; /* of the samples */
	struct pd_buf build_ids; /* entries for the kernel, its modules and the sampled files */
};

/* Set the first two and zero the rest. */
struct data_records {
	const struct plan *plan;
	struct pd_objects *objects;

	struct pd_buf bytes; /* the caller empties it */
	struct data_summary summary;
	PD_VEC(bool) listed; /* by object */
	PD_VEC(uint64_t) chain;
};

static inline uint64_t data_event_id(const struct pd_perf_event *shown)
{
	return shown->index + 1;
}

void data_add_sample(struct data_records *records, const struct pd_resolved *sample);
void data_add_record(struct data_records *records, const struct pd_perf_record *record);
void data_add_lost(struct data_records *records, uint64_t samples);
void data_records_release(struct data_records *records);

#endif
