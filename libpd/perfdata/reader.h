/* Reads a recording in any of its forms: a file, a pipe, or a directory of files. */
#ifndef PD_PERFDATA_READER_H
#define PD_PERFDATA_READER_H

#include <time.h>

#include "perfdata/layout.h"
#include "perfdata/scanner.h"

/* Start from all zeroes and set recording.warn. It must not move, and must be closed even if it
 * could not be opened. */
struct pd_perfdata {
	struct pd_recording recording;
	struct pd_layout layout;
	struct pd_source main;
	PD_VEC(struct pd_source) others; /* the data.N of a directory */
	size_t others_begun;
	struct pd_scanner scanner; /* of the current source */
	time_t modified;	   /* 0 if it is not a file */
	bool failed; /* some source was damaged, and `failure` says how the first was */
	struct pd_error failure;
};

/* "-" is standard input. */
int pd_perfdata_open(struct pd_perfdata *reader, const char *path, struct pd_error *err);
/* The bytes stay the caller's. */
int pd_perfdata_open_bytes(struct pd_perfdata *reader, struct pd_str bytes, const char *name,
			   struct pd_error *err);

/* Set `failed`. Only the first failure is kept; a later one becomes a warning. */
void pd_perfdata_fail(struct pd_perfdata *reader, const struct pd_error *err);

/* For the end of the current source, which gave this result. False if it was the last. */
bool pd_perfdata_next_source(struct pd_perfdata *reader, int result, const struct pd_error *err);

/* The next record, which lives until the next call unless scanner.lasting is set. False once all
 * that can be saved has been given: see `failed`. */
static inline bool pd_perfdata_next(struct pd_perfdata *reader, struct pd_perf_record *record)
{
	struct pd_error err;
	int got;

	while ((got = pd_scanner_next(&reader->scanner, record, &err)) <= 0)
		if (!pd_perfdata_next_source(reader, got, &err))
			return false;
	return true;
}

/* The bytes read so far, and all that there are: 0 for a stream. */
uint64_t pd_perfdata_progress(const struct pd_perfdata *reader, uint64_t *total);
/* pd_source_forget_all, for every source. */
void pd_perfdata_forget(struct pd_perfdata *reader);

void pd_perfdata_close(struct pd_perfdata *reader);

#endif
