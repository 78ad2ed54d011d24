/* Turns resolved samples into lines of the sample stream. text/writer.h writes the other lines. */
#ifndef PD_RESOLVE_STREAM_H
#define PD_RESOLVE_STREAM_H

#include "resolve/resolved.h"
#include "text/writer.h"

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
	struct pd_losses losses; /* so far */
	struct pd_stream_columns recent[64];
};

/* Does not use sample->parsed. The event's name must not change afterwards. */
void pd_stream_add_sample(struct pd_stream *stream, const struct pd_resolved *sample);
void pd_stream_add_loss(struct pd_stream *stream, enum pd_loss kind, uint64_t count);
/* Notes a LOST, LOST_SAMPLES or THROTTLE record, and passes over any other. */
void pd_stream_add_record(struct pd_stream *stream, const struct pd_perf_record *record);

#endif
