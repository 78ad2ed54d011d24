/* Sums the samples that differ only in time and CPU, so that later stages see each stack once. */
#ifndef PD_RESOLVE_MERGE_H
#define PD_RESOLVE_MERGE_H

#include "resolve/stream.h"

/* Zero it, then set the first two members. */
struct pd_merger {
	struct pd_stream *stream;
	bool early; /* the first sample of each line goes to the stream at once, and only the rest
		       wait */

	/* These spare formatting a sample to find its line. The first has its number plus 1, by the
	 * number of the repeat less `first_repeat`. */
	PD_VEC(uint32_t) line_of_repeat;
	uint64_t first_repeat;
	struct pd_digests samples;
	PD_VEC(uint32_t) line_of_sample;
	struct pd_strings lines; /* with a weight of 0 */
	PD_VEC(struct pd_merged_line) sums;
	size_t bytes;
};

/* A sample with a [jit] frame goes straight to the stream, since its time finds the name. */
void pd_merger_add(struct pd_merger *merger, const struct pd_resolved *sample);

/* Whether it should be emptied to keep memory bounded. */
bool pd_merger_is_full(const struct pd_merger *merger);
/* Add the lines to the stream in the order first seen, calling `added` after each, and start
 * afresh. This also releases the merger. */
void pd_merger_empty(struct pd_merger *merger, void (*added)(struct pd_buf *text));

#endif
