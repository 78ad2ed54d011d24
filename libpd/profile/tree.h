/* The one call tree. It stores no nodes: a node is a run of paths that share their first `depth`
 * labels, and its children are found on demand by grouping that run. Memory is 48 bytes a path,
 * however deep the stacks are.
 *
 * To walk depth first without recursion, use a pd_tree_nodes as a stack: pop a node, visit it, and
 * append its children. */
#ifndef PD_PROFILE_TREE_H
#define PD_PROFILE_TREE_H

#include "profile/profile.h"

/* How a stack is read. Frames with one label merge. */
struct pd_labels {
	const uint32_t *by_frame; /* NULL: each frame is its own label */
	bool from_leaves;	  /* backwards, for a tree of callers */
};

/* The label at a level, counted from 0; PD_NO_ID past the end of the stack. */
static inline uint32_t pd_label_at(struct pd_labels labels, struct pd_stack stack, uint32_t level)
{
	uint32_t frame;

	if (level >= stack.depth)
		return PD_NO_ID;
	frame = stack.frames[labels.from_leaves ? stack.depth - 1 - level : level];
	return labels.by_frame ? labels.by_frame[frame] : frame;
}

/* How many levels two stacks have in common. */
uint32_t pd_labels_shared(struct pd_labels labels, struct pd_stack a, struct pd_stack b);

struct pd_tree_path {
	const uint32_t *frames; /* they must outlive the tree */
	uint32_t depth;
	uint32_t id; /* the caller's, usually an entry */
	pd_weight weight;
};

struct pd_tree_node {
	pd_weight total, self;
	uint32_t label;	     /* PD_NO_ID for the root */
	uint32_t depth;	     /* 0 for the root */
	uint32_t first, end; /* its paths are pd_tree_path_at(tree, i) for first <= i < end */
};

struct pd_tree_nodes {
	struct pd_tree_node *items;
	size_t count, capacity;
};

struct pd_tree_item {
	uint32_t path;
	uint32_t shared; /* it has at least so many levels in common with the item before */
};

struct pd_tree_segment {
	uint32_t label, first, end;
};

/* Set the first two members, and add all paths before anything else. */
struct pd_tree {
	struct pd_labels labels;
	enum {
		PD_FIRST_SEEN,
		PD_BY_LABEL,
		PD_BY_WEIGHT /* heaviest first, then by label */
	} order;	     /* of a node's children; the paths that end at the node come last */

	PD_VEC(struct pd_tree_path) paths;
	PD_VEC(struct pd_tree_item) items, spare;
	PD_VEC(struct pd_tree_segment) segments;
	PD_VEC(struct pd_tree_node) groups;
	PD_VEC(uint32_t) slots;
};

/* Equal stacks may be added more than once. */
void pd_tree_add(struct pd_tree *tree, struct pd_stack stack, pd_weight weight, uint32_t id);

static inline const struct pd_tree_path *pd_tree_path_at(const struct pd_tree *tree, size_t at)
{
	return &tree->paths.items[tree->items.items[at].path];
}

static inline uint32_t pd_tree_label(const struct pd_tree *tree, const struct pd_tree_path *path,
				     uint32_t level)
{
	return pd_label_at(tree->labels, (struct pd_stack){ path->frames, path->depth }, level);
}

struct pd_tree_node pd_tree_root(const struct pd_tree *tree);
/* Append a node's children. Nodes stay valid until the release, and may be asked again. */
void pd_tree_children(struct pd_tree *tree, struct pd_tree_node node, struct pd_tree_nodes *out);
/* Group every level, which leaves the paths in the order of a walk of the whole tree. */
void pd_tree_sort(struct pd_tree *tree);
void pd_tree_release(struct pd_tree *tree);

/* Which of a profile's trees to make. */
struct pd_selection {
	bool callers;
	uint32_t event;	      /* PD_NO_ID takes every entry */
	uint32_t focus;	      /* a function whose outermost calls are the tree's top, or PD_NO_ID */
	struct pd_str object; /* unless empty, only the samples that were taken in it */
};

/* A tree of the entries that have samples, with functions for labels. No sample may be added while
 * it is in use. */
struct pd_tree pd_profile_tree(const struct pd_profile *profile, struct pd_selection selection);
/* pd_tree_children, sorted for popping: the heaviest is last, and of equals the first by name. */
void pd_profile_children(const struct pd_profile *profile, struct pd_tree *tree,
			 struct pd_tree_node node, struct pd_tree_nodes *out);

#endif
