/* The two things that pd-record can write: the sample stream, and perf.data. */
#ifndef PD_RECORD_OUTPUT_H
#define PD_RECORD_OUTPUT_H

#include "cmd/record/data_records.h"
#include "cmd/record/sink.h"
#include "resolve/stream.h"

struct output {
	struct sink *sink;
	struct data_records data;
	struct pd_stream stream; /* its text is the buffer for a perf.data too */
};

void output_begin(struct output *output, struct sink *sink, const struct options *opt,
		  const struct pd_plan *plan, struct pd_objects *objects);

/* What is added reaches the sink at the next flush. The events are those of plan->opened. */
void output_add_sample(struct output *output, const struct pd_resolved *sample);
void output_add_record(struct output *output, const struct pd_perf_event *event,
		       const struct pd_perf_record *record);
void output_add_lost(struct output *output, uint64_t count);
void output_flush(struct output *output);

/* Complete it, wait until all is written, and release it. */
void output_finish(struct output *output);

#endif
