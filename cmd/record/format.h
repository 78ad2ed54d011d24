/* The two things that pd-record can write: the sample stream, and perf.data. */
#ifndef PD_RECORD_FORMAT_H
#define PD_RECORD_FORMAT_H

#include "cmd/record/sink.h"
#include "resolve/resolved.h"
#include "sampling/plan.h"

/* The start of each format's own state. What is added reaches the sink at the next flush. */
struct format {
	/* sample->event is one of plan->opened. */
	void (*add_sample)(struct format *format, const struct pd_resolved *sample);
	/* A task, a mapping or a throttling. */
	void (*add_record)(struct format *format, const struct pd_perf_record *record);
	void (*add_lost)(struct format *format, uint64_t samples);
	void (*flush)(struct format *format);
	/* Completes the output, drains the sink and frees the format. */
	void (*finish)(struct format *format);
};

struct format *format_stream(const struct plan *plan, struct sink *sink);
struct format *format_perf_data(const struct plan *plan, struct sink *sink,
				struct pd_objects *objects);

#endif
