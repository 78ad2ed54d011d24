/* Writes a perf.data that perf can read too. It only makes the bytes: the caller writes them out.
 */
#ifndef PD_PERFDATA_WRITER_H
#define PD_PERFDATA_WRITER_H

#include "base/error.h"
#include "perf/compose.h"
#include "perf/file.h"

#define PD_COMPRESSION_LEVEL 1

/* Set the first part and zero the rest. */
struct pd_writer {
	const struct pd_perf_events *events; /* all with PD_COMMON_SAMPLE_TYPE */
	const uint32_t *group_sizes;	     /* by event; 0 unless it leads */
	struct pd_str tracing_data;
	char *const *argv;
	uint32_t lbr_depth;
	bool is_pipe, compress;

	struct pd_perf_file_header header;
	struct pd_buf records; /* not flushed yet */
	struct pd_buf build_ids;
	uint64_t first_time, last_time; /* of the samples */
	struct ZSTD_CCtx_s *compressor;
};

static inline uint64_t pd_writer_event_id(const struct pd_perf_event *event)
{
	return event->index + 1;
}

/* Append all that precedes the records. While a file grows, keep its header's data.size true. */
void pd_writer_begin(struct pd_writer *writer, struct pd_buf *out);

/* Add them in time order. sample->event is one of the writer's, and so is `event` unless NULL. */
void pd_writer_add_sample(struct pd_writer *writer, struct pd_perf_sample *sample);
/* Returns the writer's copy, which may be changed until the next call. */
char *pd_writer_add_record(struct pd_writer *writer, const struct pd_perf_event *event,
			   const struct pd_perf_record *record);
void pd_writer_add_lost(struct pd_writer *writer, uint64_t count);
/* `mode` is PERF_RECORD_MISC_USER or _KERNEL. */
void pd_writer_add_build_id(struct pd_writer *writer, struct pd_str path, const uint8_t *id,
			    size_t len, uint16_t mode);

/* Put the records that were added in `out`, which must be empty. */
int pd_writer_flush(struct pd_writer *writer, struct pd_buf *out, struct pd_error *err);

/* For the file form, whose records end at `offset`: put the features in `out`, which must be empty,
 * and complete the header. Write the header last. */
void pd_writer_finish(struct pd_writer *writer, uint64_t offset, struct pd_buf *out);
/* It can then begin another file. */
void pd_writer_release(struct pd_writer *writer);

/* Append the contents of a feature's section; nothing if this recording has none. */
void pd_writer_add_feature(const struct pd_writer *writer, enum pd_perf_feature feature,
			   struct pd_buf *out);

#endif
