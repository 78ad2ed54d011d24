/* Writes the sample stream of pd-stream(5). Each function appends whole lines. */
#ifndef PD_RESOLVE_STREAM_H
#define PD_RESOLVE_STREAM_H

#include "base/buf.h"
#include "resolve/resolved.h"

/* What is NULL is left out. */
struct pd_stream_header {
	const char *host, *arch, *kernel, *command;
};

/* The columns that a thread's samples of one event share, as they were last written. */
struct pd_stream_columns {
	const char *event_name;
	int32_t pid, tid;
	uint8_t comm_len, event_len, task_len;
	char event[48], task[48];
};

/* All zeroes to start. The caller flushes `text`, and releases it. */
struct pd_stream {
	struct pd_buf text;
	uint64_t lost, throttled; /* so far */
	struct pd_stream_columns recent[64];
};

/* "#pd 1" and the machine. The events follow, in the order asked for. */
void pd_stream_begin(struct pd_stream *stream, const struct pd_stream_header *header);
void pd_stream_add_event(struct pd_stream *stream, const char *name, const char *unit);

/* Does not use sample->parsed. The event's name must not change afterwards. */
void pd_stream_add_sample(struct pd_stream *stream, const struct pd_resolved *sample);
void pd_stream_add_lost(struct pd_stream *stream, uint64_t count);
/* Notes a LOST, LOST_SAMPLES or THROTTLE record, and passes over any other. */
void pd_stream_add_record(struct pd_stream *stream, const struct pd_perf_record *record);

void pd_stream_end(struct pd_stream *stream);

#endif
