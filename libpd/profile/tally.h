/* Self and total weight by row, where a row is a function or whatever else the caller maps frames
 * to. A row that a stack passes through several times counts once in the total. */
#ifndef PD_PROFILE_TALLY_H
#define PD_PROFILE_TALLY_H

#include "profile/stacks.h"

struct pd_tally_row {
	pd_weight self, total;
	uint64_t self_samples, total_samples;
	uint64_t last_stack; /* the latest stack that counted in the total */
} __attribute__((packed, aligned(8)));

/* All zeroes is empty; free(tally.rows.items) releases it. */
struct pd_tally {
	PD_VEC(struct pd_tally_row) rows;
	pd_weight weight;
	uint64_t samples, stacks;
};

/* Add the weight of `samples` samples that have this stack. row_by_frame gives each frame's row; if
 * it is NULL, the stack holds rows, not frames. */
void pd_tally_add(struct pd_tally *tally, struct pd_stack stack, const uint32_t *row_by_frame,
		  pd_weight weight, uint64_t samples);

/* All zeroes for a row that no stack had. */
static inline struct pd_tally_row pd_tally_get(const struct pd_tally *tally, uint32_t row)
{
	return row < tally->rows.count ? tally->rows.items[row] : (struct pd_tally_row){ 0 };
}

#endif
