/* What a recording says about itself: its events and its features. The file form has them in
 * sections, and the pipe form in records before the first sample. */
#ifndef PD_PERFDATA_RECORDING_H
#define PD_PERFDATA_RECORDING_H

#include "fields/tracepoint.h"
#include "perf/file.h"
#include "perf/record.h"

enum {
	PD_MAX_EVENTS = 1 << 16,
	PD_MAX_EVENT_IDS = 1 << 22,
	PD_MAX_TRACING_DATA_BYTES = 256 << 20,
};

enum {
	SIMPLEPERF_FEATURE_META_INFO = 129,
	SIMPLEPERF_RECORD_SPLIT = 32772,
	SIMPLEPERF_RECORD_SPLIT_END = 32773,
	SIMPLEPERF_RECORD_EVENT_ID = 32774,
	SIMPLEPERF_RECORD_TRACING_DATA = 32777,
};

/* All zeroes, with a name and a way to warn, is empty. */
struct pd_recording {
	const char *name;
	pd_warn_fn warn;
	uint64_t written;	      /* its file's mtime in nanoseconds; 0 if it is not a file */
	struct pd_perf_events events; /* a name is empty until pd_recording_name_events */
	size_t named_events;
	uint64_t ids;
	struct pd_formats formats;
	struct pd_str features[PD_FEATURE_COUNT]; /* a null ptr for one that is absent */
	char *feature_copies[PD_FEATURE_COUNT];
	bool warned_of[PD_FEATURE_COUNT];
	struct pd_buf split; /* the pieces so far of a long simpleperf record */
};

struct pd_feature_name {
	char text[24];
};

struct pd_feature_name pd_feature_name(unsigned feature);

/* These give -1 past a limit, with what is wrong but not where. An attr may be of any version. */
int pd_recording_add_event(struct pd_recording *recording, struct pd_str attr, struct pd_words ids,
			   struct pd_error *err);
/* Take in a record of type 64 or more, if it is one that describes the recording. */
int pd_recording_absorb(struct pd_recording *recording, const struct pd_perf_record *record,
			struct pd_error *err);

/* The bytes must outlive the recording. */
void pd_recording_set_feature(struct pd_recording *recording, unsigned feature,
			      struct pd_str bytes);
/* These need not. */
void pd_recording_add_tracing_data(struct pd_recording *recording, struct pd_str bytes);

/* Warn, once, that a feature is of no use. */
void pd_recording_note_damage(struct pd_recording *recording, unsigned feature);

void pd_recording_release(struct pd_recording *recording);

#endif
