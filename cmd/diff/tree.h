/* The call tree of both sides together, with a node for each path of functions. */
#ifndef DIFF_TREE_H
#define DIFF_TREE_H

#include "cmd/diff/runs.h"

struct call_path {
	PD_VEC(uint32_t) functions; /* root first; free(functions.items) releases it */
	size_t focus;		    /* the position of the function that was asked about */
};

/* The tree's labels are functions, and the id of a path is its entry. */
struct pd_tree tree_make(const struct runs *runs);
/* Sum by side the weights of a node's paths, or only of those that end there. False if it has none.
 */
bool tree_sum(const struct runs *runs, const struct pd_tree *tree, struct pd_tree_node node,
	      bool only_self, pd_weight sums[SIDES]);

/* The path to the call of a function that grew most, and on through each callee that has more than
 * half of that growth. A function that calls itself is there once. */
struct call_path tree_growth_path(const struct runs *runs, uint32_t function);

#endif
