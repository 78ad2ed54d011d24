/* Reads a sample stream, folded stacks or perf script text, plain or zstd, and tells which from the
 * first line that is not blank or a comment. Commands use it through cli/input.h. */
#ifndef PD_TEXT_READER_H
#define PD_TEXT_READER_H

#include "text/events.h"
#include "text/lines.h"
#include "text/losses.h"
#include "text/sample.h"
#include "text/script/frame.h"

struct pd_reader_options {
	void *context; /* for the callbacks, which may be NULL */
	/* Gets each comment and metadata line, without its line end, in its place among the
	 * samples. A filter passes these on. */
	void (*on_comment)(void *context, struct pd_str line);
	/* Called before each read, which may block: the time to flush output. A live view may
	 * stay in here, redrawing, until the descriptor is readable. */
	void (*before_read)(void *context, int fd);
	struct pd_script_style script_style;
	/* If these are set, pd_reader_next stops at perf.data, or before a line whose frames need
	 * pd-symbolize, and the caller must divert the reader or close it. */
	bool stop_at_recording, stop_at_raw;
};

/* What is known of an input as a whole, over all its files. All zeroes to start;
 * pd_events_release(&totals.events) releases it. */
struct pd_totals {
	struct pd_events events;
	struct pd_losses losses;
	pd_weight weight;
};

struct pd_reader;

/* The caller keeps the descriptor, the name and the totals until pd_reader_close. A line that
 * cannot be read is left out, reported to `warn` and noted in totals->losses. */
struct pd_reader *pd_reader_open(int fd, const char *name, const struct pd_reader_options *options,
				 struct pd_totals *totals, pd_warn_fn warn);
enum {
	PD_AT_RECORDING = 2,
	PD_AT_RAW
};

/* 1, 0 at the end, -1 if no more can be read, or one of the stops above. The sample's strings live
 * until the next call. */
int pd_reader_next(struct pd_reader *reader, struct pd_sample *sample, struct pd_error *err);

/* What another program must be given to take over at a stop: the stream's header, then the lines.
 */
struct pd_unread {
	struct pd_str header;
	struct pd_lines *lines;
	bool is_whole_file;
} pd_reader_unread(struct pd_reader *reader);

/* Read on, with no more stops, from what that program writes. */
void pd_reader_divert(struct pd_reader *reader, int fd);

/* Whether a sample of this event comes within the next 4 MiB of perf script text. This outdates the
 * last sample's `text`, and no other of its strings. */
bool pd_reader_event_follows(struct pd_reader *reader, const char *event);
/* Reports the file's losses. */
void pd_reader_close(struct pd_reader *reader);

#endif
