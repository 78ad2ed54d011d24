#include "profile/tally.h"

void pd_tally_add(struct pd_tally *tally, struct pd_stack stack, const uint32_t *row_by_frame,
		  pd_weight weight, uint64_t samples)
{
	uint64_t serial = ++tally->stacks;
	struct pd_tally_row *row = NULL;

	tally->weight += weight;
	tally->samples += samples;
	for (uint32_t i = 0; i < stack.depth; i++) {
		row = pd_vec_at(&tally->rows,
				row_by_frame ? row_by_frame[stack.frames[i]] : stack.frames[i]);
		if (row->last_stack == serial)
			continue;
		row->last_stack = serial;
		row->total += weight;
		row->total_samples += samples;
	}
	if (row) {
		row->self += weight;
		row->self_samples += samples;
	}
}
