/* What pd-record writes: the sample stream, a perf.data, or a series of them. */
#ifndef PD_RECORD_OUTPUT_H
#define PD_RECORD_OUTPUT_H

#include "cmd/record/data_records.h"
#include "cmd/record/flight.h"
#include "cmd/record/sink.h"
#include "resolve/stream.h"

struct output {
	struct sink *sink;
	const struct options *opt;
	struct data_records data;
	struct pd_stream stream; /* its text is the buffer for a perf.data too */
	struct flight flight;
	uint64_t file_began;
};

/* The machine is the resolver's. */
void output_begin(struct output *output, struct sink *sink, const struct options *opt,
		  const struct pd_plan *plan, const struct pd_machine *machine);

/* What is added reaches the sink at the next flush. The events are those of plan->opened. */
void output_add_sample(struct output *output, const struct pd_resolved *sample);
void output_add_record(struct output *output, const struct pd_perf_event *event,
		       const struct pd_perf_record *record);
void output_add_lost(struct output *output, uint64_t count);
/* In a series, this also finishes a file if that is due, or was asked for. */
void output_flush(struct output *output, bool file_wanted);

/* Complete it, wait until all is written, and release it. */
void output_finish(struct output *output);

#endif
