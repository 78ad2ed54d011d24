/* The call tree of both sides together, with a node for each path of functions. */
#ifndef DIFF_TREE_H
#define DIFF_TREE_H

#include "cmd/diff/profiles.h"
#include "profile/tree.h"

struct call_path {
	PD_VEC(uint32_t) functions; /* root first; free(functions.items) releases it */
	size_t focus;		    /* the position of the function that was asked about */
};

/* The tree's paths are numbered as the profiles' are, and its labels are functions. */
void tree_make(struct pd_tree *tree, const struct profiles *profiles);

/* The path to the call of a function that grew most, and on through each callee that has more than
 * half of that growth. */
struct call_path tree_growth_path(const struct profiles *profiles, uint32_t function);

#endif
