/* Sums samples by stack and prints them as folded text. Stacks are kept, sorted and merged as lists
 * of small numbers, so the text, which is far larger, is never held. */
#ifndef PD_FOLD_FOLD_H
#define PD_FOLD_FOLD_H

#include "profile/stacks.h"

struct fold_style {
	const char *prefix; /* a root frame above all others, or NULL */
	bool count_samples, no_comm, pid, tid, objects, plain;
};

struct fold_sum {
	pd_weight weight;
	uint32_t root, stack; /* ids of a frame, or PD_NO_ID, and of a stack */
};

/* Zero it, then set the style. */
struct fold {
	struct fold_style style;
	struct pd_stacks stacks;
	PD_VEC(struct fold_sum) sums;
	bool from_script;

	struct pd_digests sum_ids;
	struct pd_buf task;
	struct pd_strings tasks;
	PD_VEC(uint32_t) root_by_task;
};

void fold_add(struct fold *fold, const struct pd_sample *sample);
/* To standard output, in byte order. */
void fold_print(const struct fold *fold);
void fold_release(struct fold *fold);

#endif
