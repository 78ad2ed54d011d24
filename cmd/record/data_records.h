/* What pd-record puts in a perf.data. A sample gets its unwound chain in place of its stack copy,
 * and a mapping gets its build id. */
#ifndef PD_RECORD_DATA_RECORDS_H
#define PD_RECORD_DATA_RECORDS_H

#include "perfdata/writer.h"
#include "resolve/announce.h"
#include "resolve/chain.h"
#include "resolve/notes.h"
#include "sampling/plan.h"

/* Set the first four and zero the rest. */
struct data_records {
	const struct pd_plan *plan;
	const struct pd_machine *machine;
	bool announces; /* tasks and mappings are written only as samples need them */
	struct pd_writer writer;

	PD_VEC(bool) listed; /* by object: whether the writer has its build id */
	struct pd_announcer announcer;
	struct pd_buf announced;
	pd_chain chain;
	struct pd_note_writer notes;
};

/* Their events are those of plan->opened. */
void data_add_sample(struct data_records *records, const struct pd_resolved *sample);
void data_add_record(struct data_records *records, const struct pd_perf_event *event,
		     const struct pd_perf_record *record);
/* Forget what was written, so that what follows stands alone. */
void data_records_restart(struct data_records *records);
void data_records_release(struct data_records *records);

#endif
