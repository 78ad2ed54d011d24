/* Writes the sample stream of pd-stream(5). Each function appends whole lines. */
#ifndef PD_PROCESS_STREAM_H
#define PD_PROCESS_STREAM_H

#include "base/buf.h"
#include "process/resolved.h"

/* What is NULL is left out. */
struct pd_stream_header {
	const char *host, *arch, *kernel, *command;
};

/* All zeroes to start. The caller flushes `text`, and releases it. */
struct pd_stream {
	struct pd_buf text;
	uint64_t lost, throttled; /* so far */
};

/* "#pd 1" and the machine. The events follow, in the order asked for. */
void pd_stream_begin(struct pd_stream *stream, const struct pd_stream_header *header);
void pd_stream_add_event(struct pd_stream *stream, const char *name, const char *unit);

/* Uses the name of sample->event and nothing else of it, and not sample->parsed. */
void pd_stream_add_sample(struct pd_stream *stream, const struct pd_resolved *sample);
void pd_stream_add_lost(struct pd_stream *stream, uint64_t count);
/* Notes a LOST, LOST_SAMPLES or THROTTLE record, and passes over any other. */
void pd_stream_add_record(struct pd_stream *stream, const struct pd_perf_record *record);

void pd_stream_end(struct pd_stream *stream);

#endif
