/* A sample with its task named, its stack unwound and each address placed in an object. */
#ifndef PD_RESOLVE_RESOLVED_H
#define PD_RESOLVE_RESOLVED_H

#include "perf/sample.h"
#include "resolve/image.h"
#include "unwind/unwind.h"

/* The image of a frame that stands for callers that may be missing. It is never the leaf. */
extern const struct pd_image pd_gap_image;

/* Whether a frame was read from a runtime, or marks those that were not, and so has no address. */
static inline bool pd_is_language_frame(const struct pd_location *frame)
{
	return frame->image->kind == PD_IMAGE_KNOWN && !frame->address;
}

/* A caller that keeps one past the callback copies comm, frames and fields, and drops `parsed`. */
struct pd_resolved {
	const struct pd_perf_event *event; /* for a group read, that of the counter */
	const struct pd_perf_sample *parsed;
	uint64_t time, weight;
	bool has_time;
	int32_t pid, tid, cpu; /* -1 if not recorded */
	uint64_t cgroup;       /* its id; 0 if not recorded */
	struct pd_str comm;    /* plain bytes; empty if unknown */

	const struct pd_location
		*frames; /* leaf first; at least one; images live until the close */
	size_t depth;
	size_t kernel_depth; /* so many frames, from the leaf, are the kernel's */
	enum pd_cut cut;
	/* Unless 0, samples with the same number have the same thread, comm, frames and cut. */
	uint64_t repeat;

	struct pd_str fields; /* stream text, with a tab before each key=value; cut= is not in it */
	size_t noted_fields_len; /* so much of its end is what no record holds */

	/* Live, if its process has a runtime: the marker for frames that were not read, and when
	 * the reading ended. */
	const struct pd_image *unread;
	uint64_t read_until;
};

#endif
