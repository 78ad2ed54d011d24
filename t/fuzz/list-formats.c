/* Tracing data, and samples of its tracepoints. The input serves as both. */
#include <stdlib.h>

#include "fields/tracepoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_str bytes = { (const char *)data, size };
	struct pd_formats formats = { 0 };
	struct pd_buf out = { 0 };
	struct pd_error err;

	pd_formats_parse(&formats, bytes, &err);
	for (size_t i = 0; i < formats.by_id.capacity; i++) {
		const struct pd_tracepoint *tracepoint = formats.by_id.slots[i].value;
		size_t tail = PD_MIN(size, 128);

		if (!tracepoint)
			continue;
		pd_add_tracepoint_fields(&out, tracepoint, bytes,
					 &(struct pd_field_context){ .calls = PD_CALLS_X86_64 });
		pd_add_tracepoint_fields(&out, tracepoint,
					 (struct pd_str){ bytes.ptr + size - tail, tail },
					 &(struct pd_field_context){ .calls = PD_CALLS_X86_64 });
	}
	if (out.len && memchr(out.ptr, '\n', out.len))
		abort();
	pd_buf_release(&out);
	pd_formats_release(&formats);
	return 0;
}
