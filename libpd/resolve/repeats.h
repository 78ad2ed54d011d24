/* Most call chains in a recording are repeats, so the frames of each are worked out once. */
#ifndef PD_RESOLVE_REPEATS_H
#define PD_RESOLVE_REPEATS_H

#include "base/table.h"
#include "unwind/unwind.h"

struct pd_repeat {
	uint64_t id; /* from 1, and never used again */
	uint32_t depth, kernel_depth;
	enum pd_cut cut;
	bool in_kernel_image;
	struct pd_location frames[];
};

/* All zeroes is empty. It empties itself when it has grown large. */
struct pd_repeats {
	struct pd_digests keys;
	PD_VEC(struct pd_repeat *) all; /* by key; NULL until one is added */
	struct pd_arena arena;
	size_t bytes;
	uint64_t last_id;
};

/* The place for a chain, until the next call. The salt must cover all else that decides its frames.
 */
struct pd_repeat **pd_repeats_find(struct pd_repeats *repeats, struct pd_str chain, uint64_t salt);
/* A new one with a copy of the frames, for the caller to finish and put in its place. */
struct pd_repeat *pd_repeats_add(struct pd_repeats *repeats, const pd_locations *frames);
void pd_repeats_release(struct pd_repeats *repeats);

#endif
