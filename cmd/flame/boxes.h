/* The frames of the picture, found in one pass over the ordered entries. */
#ifndef PD_FLAME_BOXES_H
#define PD_FLAME_BOXES_H

#include "graph.h"

struct box {
	pd_weight start; /* the width of all that is to its left */
	pd_weight weight, before;
	pd_weight self, self_before;
	uint32_t first_entry;
	uint32_t depth; /* the root's is 0 */
	uint32_t name;	/* PD_NO_ID for the root */
};

struct boxes {
	PD_VEC(struct box) all;
	uint32_t deepest;
};

/* The root, and every frame that is at least so wide. The caller frees all.items. */
struct boxes boxes_find(const struct graph *graph, bool reverse, pd_weight min_width);

#endif
