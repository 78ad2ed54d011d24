/* Reads a recording in any of its forms: a file, a pipe, or a directory of files. */
#ifndef PD_PERFDATA_READER_H
#define PD_PERFDATA_READER_H

#include <time.h>

#include "perfdata/layout.h"
#include "perfdata/scanner.h"

/* Start from all zeroes and set recording.warn. It must not move, and must be closed even if it
 * could not be opened. */
struct reader {
	struct recording recording;
	struct layout layout;
	struct source main;
	PD_VEC(struct source) others; /* the data.N of a directory */
	size_t others_begun;
	struct walk walk; /* of the current source */
	time_t modified;  /* 0 if it is not a file */
	bool failed;	  /* some source was damaged, and `failure` says how the first was */
	struct pd_error failure;
};

/* "-" is standard input. */
int reader_open(struct reader *reader, const char *path, struct pd_error *err);
/* The bytes stay the caller's. */
int reader_open_bytes(struct reader *reader, struct pd_str bytes, const char *name,
		      struct pd_error *err);

/* Set `failed`. Only the first failure is kept; a later one becomes a warning. */
void reader_fail(struct reader *reader, const struct pd_error *err);

/* For the end of the current source, which gave this result. False if it was the last. */
bool reader_next_source(struct reader *reader, int result, const struct pd_error *err);

/* The next record, which lives until the next call unless walk.lasting is set. False once all that
 * can be saved has been given: see `failed`. */
static inline bool reader_next(struct reader *reader, struct pd_perf_record *record)
{
	struct pd_error err;
	int got;

	while ((got = walk_next(&reader->walk, record, &err)) <= 0)
		if (!reader_next_source(reader, got, &err))
			return false;
	return true;
}

/* The bytes read so far, and all that there are: 0 for a stream. */
uint64_t reader_progress(const struct reader *reader, uint64_t *total);
/* source_forget_all, for every source. */
void reader_forget(struct reader *reader);

void reader_close(struct reader *reader);

#endif
