/* The arguments of tracepoints and probes as fields of the sample stream. Formats and samples may
 * come from a hostile file. */
#ifndef PD_FIELDS_TRACEPOINT_H
#define PD_FIELDS_TRACEPOINT_H

#include "base/buf.h"
#include "base/error.h"
#include "base/table.h"
#include "fields/system_calls.h"

/* All zeroes is empty. */
struct pd_formats {
	struct pd_map by_id;
};

struct pd_tracepoint;

/* Add the formats in a perf.data's tracing data, which is not kept. On -1, those that could be read
 * are still added, so a warning will do. */
int pd_formats_parse(struct pd_formats *formats, struct pd_str tracing_data, struct pd_error *err);

/* By an attr's config; NULL if unknown. It lives until the release. */
const struct pd_tracepoint *pd_formats_find(const struct pd_formats *formats, uint64_t id);

void pd_formats_release(struct pd_formats *formats);

/* "system:name" */
const char *pd_tracepoint_name(const struct pd_tracepoint *tracepoint);

/* What the meanings of some numbers depend on. All zeroes leaves those out. */
struct pd_field_context {
	enum pd_call_table calls;
	/* Appends the raw frame of an address in the kernel, or nothing. */
	void (*add_frame)(struct pd_buf *out, uint64_t address, const void *kernel);
	const void *kernel;
};

/* Append "\tkey=value", escaped, for each argument in a sample's PERF_SAMPLE_RAW bytes (without
 * their length word, and in the recording's byte order), then "\tkey_name=meaning" if it has one.
 */
void pd_add_tracepoint_fields(struct pd_buf *out, const struct pd_tracepoint *tracepoint,
			      struct pd_str raw, const struct pd_field_context *context);

#endif
