/* The records inside COMPRESSED ones. Their payloads form one zstd stream that never ends, and an
 * inner record may be split between two of them. */
#ifndef PD_PERFDATA_INFLATE_H
#define PD_PERFDATA_INFLATE_H

#include <zstd.h>

#include "base/buf.h"
#include "base/error.h"
#include "perf/record.h"

/* All zeroes is the start of a stream. */
struct pd_inflater {
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer payload;
	bool may_have_more; /* zstd may hold output that did not fit */
	struct pd_buf plain;
	size_t position; /* in plain */
	uint64_t bytes_in, bytes_out;
};

/* The payload must stay in place until pd_inflater_next gives 0. */
void pd_inflater_feed(struct pd_inflater *inflater, struct pd_str payload);

/* 1 with the next record, which lives until the next call; 0 if that takes another payload; -1 with
 * what is wrong, but not where. */
int pd_inflater_next(struct pd_inflater *inflater, bool swapped, struct pd_perf_record *record,
		     struct pd_error *err);

/* Whether the stream so far stops inside a record. */
static inline bool pd_inflater_is_torn(const struct pd_inflater *inflater)
{
	return inflater->position < inflater->plain.len;
}

/* Leaves it at the start of a stream. */
void pd_inflater_release(struct pd_inflater *inflater);

#endif
