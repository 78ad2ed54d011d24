/* Most call chains in a recording are repeats, so the frames of each are worked out once. */
#ifndef PD_RESOLVE_REPEATS_H
#define PD_RESOLVE_REPEATS_H

#include "base/table.h"
#include "unwind/unwind.h"

struct pd_repeat {
	const struct pd_location *frames; /* NULL until they are kept */
	uint16_t depth, kernel_depth;	  /* a record has room for far fewer */
	uint8_t cut;
	bool in_kernel_image;
};

/* All zeroes is empty. It empties itself when it has grown large. */
struct pd_repeats {
	struct pd_digests keys;
	PD_VEC(struct pd_repeat) all; /* by key */
	struct pd_arena arena;
	size_t bytes;
	uint64_t forgotten;
};

/* It lives until the next call. The salt must cover all else that decides the chain's frames. */
struct pd_repeat *pd_repeats_find(struct pd_repeats *repeats, struct pd_str chain, uint64_t salt);
void pd_repeats_keep(struct pd_repeats *repeats, struct pd_repeat *repeat,
		     const pd_locations *frames);

/* They count from 1, and none is used again. */
static inline uint64_t pd_repeat_number(const struct pd_repeats *repeats,
					const struct pd_repeat *repeat)
{
	return repeats->forgotten + (repeat - repeats->all.items) + 1;
}

void pd_repeats_release(struct pd_repeats *repeats);

#endif
