/* Reads a sample stream, folded stacks or perf script text, plain or zstd, and tells which from the
 * first line that is not blank or a comment. Commands use it through cli/input.h. */
#ifndef PD_TEXT_READER_H
#define PD_TEXT_READER_H

#include "base/error.h"
#include "text/events.h"
#include "text/sample.h"
#include "text/script/frame.h"

struct pd_reader_options {
	void *context; /* for the callbacks, which may be NULL */
	/* Gets each line that starts with '#', without its line end, in its place among the
	 * samples. A filter passes these on. */
	void (*on_comment)(void *context, struct pd_str line);
	/* Called before each read, which may block: the time to flush output. A live view may
	 * stay in here, redrawing, until the descriptor is readable. */
	void (*before_read)(void *context, int fd);
	struct pd_script_style script_style;
};

enum pd_read {
	PD_READ_END,
	PD_READ_SAMPLE,
	PD_READ_NOTICE,	 /* err holds something that the user should know; read on */
	PD_READ_SKIPPED, /* err says which line was left out, and why; read on */
	PD_READ_FAILED,	 /* err says why nothing more can be read */
};

/* What several files of one input have in common. All zeroes to start. */
struct pd_reader_totals {
	struct pd_events events;
	pd_weight weight;
};

struct pd_reader;

/* The caller keeps the descriptor, the name and the totals until pd_reader_close. */
struct pd_reader *pd_reader_open(int fd, const char *name, const struct pd_reader_options *options,
				 struct pd_reader_totals *totals);
/* The sample's strings live until the next call. */
enum pd_read pd_reader_next(struct pd_reader *reader, struct pd_sample *sample,
			    struct pd_error *err);
void pd_reader_close(struct pd_reader *reader);

#endif
