/* Where the recording goes. A thread of its own does the writing, so that a reader or a disk that
 * stalls holds up nothing else. */
#ifndef PD_RECORD_SINK_H
#define PD_RECORD_SINK_H

#include <stdatomic.h>

#include "cmd/record/handoff.h"
#include "cmd/record/options.h"

struct sink {
	int fd;
	const char *name;
	bool is_own_file; /* made for this recording, so it may be written anywhere */
	bool is_text;
	uint64_t given; /* bytes so far */

	/* Where an own file's records begin. The size in its header is kept true as they grow. */
	uint64_t data_offset;

	atomic_int error; /* the errno that stopped the writing, or 0 */
	uint64_t written;
	struct handoff queue;
	pthread_t thread;
};

/* Open standard output or the file of -o, keeping an existing one as FILE.old. Exits on a fault. */
void sink_open(struct sink *sink, const struct options *opt);
void sink_start(struct sink *sink);

/* Queue whole lines or records, and empty the buffer. */
void sink_give(struct sink *sink, struct pd_buf *bytes);

/* Wait until all is written, or has failed. */
void sink_drain(struct sink *sink);

/* After sink_drain, in an own file; does nothing after a failure. */
void sink_write_at(struct sink *sink, struct pd_str bytes, uint64_t offset);

/* False after a failure, of which it tells unless the reader merely left. */
bool sink_close(struct sink *sink);

#endif
