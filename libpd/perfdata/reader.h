/* Reads a recording in any of its forms: a file, a pipe, or a directory of files. */
#ifndef PD_PERFDATA_READER_H
#define PD_PERFDATA_READER_H

#include "perfdata/layout.h"
#include "perfdata/scanner.h"

/* Start from all zeroes and set recording.warn. It must not move, and must be closed even if it
 * could not be opened. */
struct pd_perfdata {
	struct pd_recording recording;
	/* If set, this is called for each megabyte. The total is 0 if it is not known. */
	void (*on_progress)(const char *activity, uint64_t done, uint64_t total);

	struct pd_layout layout;
	struct pd_data_file main;
	PD_VEC(struct pd_data_file) others; /* the data.N of a directory */
	size_t others_begun;
	struct pd_scanner scanner; /* of the current source */
	struct pd_error failure;   /* of the first damaged source; the rest are still read */

	/* The bytes of records, counted each time they are read, and that count at some moments. */
	uint64_t touched, next_check, last_purge, last_round, end_of_reading;
	uint64_t left_to_reread;
	size_t round_start; /* in the main source */
	uint64_t records_in_round;
};

/* "-" is standard input. */
int pd_perfdata_open(struct pd_perfdata *reader, const char *path, struct pd_error *err);
/* The bytes stay the caller's. */
int pd_perfdata_open_bytes(struct pd_perfdata *reader, struct pd_str bytes, const char *name,
			   struct pd_error *err);

/* The next record in file order, which lives until the next call unless scanner.lasting is set.
 * A damaged recording gives all that can be saved before the -1. */
int pd_perfdata_next(struct pd_perfdata *reader, struct pd_perf_record *record,
		     struct pd_error *err);

/* False once a file has been cut short while it was mapped: its records then read as zeroes. */
bool pd_perfdata_is_intact(const struct pd_perfdata *reader);
int pd_perfdata_check_intact(const struct pd_perfdata *reader, struct pd_error *err);

/* A caller that comes back to lasting records makes these three calls, so that mapped pages are
 * given back in time. It has read so many bytes once more: */
void pd_perfdata_touch(struct pd_perfdata *reader, size_t bytes);
/* It is done with all that came before the round that has just ended: */
void pd_perfdata_end_round(struct pd_perfdata *reader);
/* The last record has been given, and it has so many bytes still to come back to: */
void pd_perfdata_expect_rereading(struct pd_perfdata *reader, uint64_t bytes);

void pd_perfdata_close(struct pd_perfdata *reader);

#endif
