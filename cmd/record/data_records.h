/* What pd-record puts in a perf.data. A sample gets its unwound chain in place of its stack copy,
 * and a mapping gets its build id. */
#ifndef PD_RECORD_DATA_RECORDS_H
#define PD_RECORD_DATA_RECORDS_H

#include "perfdata/writer.h"
#include "resolve/chain.h"
#include "resolve/notes.h"
#include "sampling/plan.h"

/* Set the first three and zero the rest. */
struct data_records {
	const struct pd_plan *plan;
	struct pd_objects *objects;
	struct pd_writer writer;

	PD_VEC(bool) listed; /* by object: whether the writer has its build id */
	pd_chain chain;
	struct pd_note_writer notes;
};

/* Their events are those of plan->opened. */
void data_add_sample(struct data_records *records, const struct pd_resolved *sample);
void data_add_record(struct data_records *records, const struct pd_perf_event *event,
		     const struct pd_perf_record *record);
void data_records_release(struct data_records *records);

#endif
