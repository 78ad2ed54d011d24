/* A call tree that stores no nodes. A node is the run of paths that share its first `depth` frames,
 * and its children are found when asked for, by grouping that run. Memory is 40 bytes a path,
 * however deep; visiting every node takes time in proportion to the frames of all paths.
 *
 * To walk depth first without recursion, use a pd_tree_nodes as a stack: pop a node, visit it,
 * append its children and sort those. */
#ifndef PD_PROFILE_TREE_H
#define PD_PROFILE_TREE_H

#include "base/table.h"
#include "text/weight.h"

/* A stack, or a part of one. Equal paths may be added more than once. */
struct pd_tree_path {
	const uint32_t *frames; /* root first; the caller's, and they must outlive the tree */
	uint32_t depth;
	uint32_t head; /* one more frame above the root, such as the command; or PD_NO_ID */
	pd_weight weight;
};

struct pd_tree_node {
	pd_weight total, self;
	uint32_t label; /* PD_NO_ID for the root */
	uint32_t depth; /* 0 for the root */
	/* Its paths are paths[order[i]] for first <= i < end. Values of the caller's own, such as a
	 * second count, can be summed over them. */
	uint32_t first, end;
};

struct pd_tree_nodes {
	struct pd_tree_node *items;
	size_t count, capacity;
};

/* All zeroes is empty. Set the first two members and add all paths before taking the root. */
struct pd_tree {
	const uint32_t *labels; /* by frame: frames with one label merge. NULL: each is its own. */
	bool from_leaves;	/* read each path backwards, for a tree of callers */

	PD_VEC(struct pd_tree_path) paths;
	PD_VEC(uint32_t) order;
	PD_VEC(uint32_t) regrouped, child_by_label;
};

void pd_tree_add(struct pd_tree *tree, struct pd_tree_path path);

struct pd_tree_node pd_tree_root(const struct pd_tree *tree);

/* Append a node's children, in the order first seen. Nodes stay valid until the release, and may be
 * asked for their children again. */
void pd_tree_children(struct pd_tree *tree, struct pd_tree_node node, struct pd_tree_nodes *out);

/* The label that follows the first `depth` of a path, or PD_NO_ID if it ends there. */
uint32_t pd_tree_label(const struct pd_tree *tree, uint32_t path_index, uint32_t depth);

void pd_tree_release(struct pd_tree *tree);

#endif
