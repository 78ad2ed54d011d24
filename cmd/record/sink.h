/* Where the recording goes. A thread of its own does the writing, so that a reader or a disk that
 * stalls holds up nothing else. */
#ifndef PD_RECORD_SINK_H
#define PD_RECORD_SINK_H

#include <pthread.h>
#include <stdatomic.h>

#include "cmd/record/series.h"

struct sink {
	int fd;
	const char *name;
	bool is_own_file; /* made for this recording, so it may be written anywhere */
	bool is_text;
	char *temporary; /* an own file's path until sink_put_in_place */
	/* Where an own file's records begin. The size in its header is kept true as they grow. */
	uint64_t data_offset;

	struct series *series;
	atomic_bool is_in_place;
	bool is_started;

	_Atomic uint64_t given, written; /* bytes so far */
	uint64_t file_start;		 /* those of the series' earlier files */
	atomic_int error;		 /* the errno that stopped the writing, or 0 */

	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct pd_buf waiting;
	bool draining;
};

/* These three exit on a fault. */
void start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
/* Open standard output, or a file beside that of -o. */
void sink_open(struct sink *sink, const struct options *opt, struct series *series);
/* Once the command runs: give the file its name, and keep an existing one as FILE.old. */
void sink_put_in_place(struct sink *sink);

void sink_start(struct sink *sink);

/* In a series: after sink_drain, give the file its final name; then open and start the next, which
 * is false after any failure. */
void sink_end_file(struct sink *sink);
bool sink_begin_file(struct sink *sink);

static inline uint64_t sink_file_size(const struct sink *sink)
{
	return sink->given - sink->file_start;
}

/* Queue whole lines or records, and empty the buffer. It never waits for the output. */
void sink_give(struct sink *sink, struct pd_buf *bytes);

static inline uint64_t sink_backlog(const struct sink *sink)
{
	return sink->given - sink->written;
}

/* Wait until all is written, or has failed. */
void sink_drain(struct sink *sink);

/* After sink_drain, in an own file; does nothing after a failure. */
void sink_write_at(struct sink *sink, struct pd_str bytes, uint64_t offset);

/* Removes a file that was not put in place. One whose command failed at once, as a mistyped one
 * does, is marked so that it never takes the place of a FILE.old. */
void sink_close(struct sink *sink, bool failed_at_once);

#endif
