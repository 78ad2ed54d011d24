/* A profile held for views of its call trees: one entry for each event, command and stack. */
#ifndef PD_PROFILE_PROFILE_H
#define PD_PROFILE_PROFILE_H

#include "profile/functions.h"
#include "profile/tree.h"

struct pd_profile_entry {
	pd_weight weight;
	uint64_t samples; /* 0 for folded text, which does not say */
	uint32_t event, stack;
	uint32_t comm; /* the frame above the stack, or PD_NO_ID */
};

/* All zeroes is empty. */
struct pd_profile {
	bool no_comm;

	struct pd_stacks stacks;
	struct pd_functions functions;
	PD_VEC(struct pd_profile_entry) entries;
	struct pd_digests entry_ids;
};

void pd_profile_add(struct pd_profile *profile, const struct pd_sample *sample);
void pd_profile_release(struct pd_profile *profile);

/* An entry's whole stack under its command. */
struct pd_tree_path pd_profile_path(const struct pd_profile *profile,
				    const struct pd_profile_entry *entry);

/* Which tree to make. */
struct pd_selection {
	bool callers;
	uint32_t event;	      /* PD_NO_ID takes every entry */
	uint32_t focus;	      /* a function whose outermost calls are the tree's top, or PD_NO_ID */
	struct pd_str object; /* unless empty, only the samples that were taken in it */
};

/* The tree's labels are functions. No sample may be added while it is in use. */
struct pd_tree pd_profile_tree(const struct pd_profile *profile, struct pd_selection selection);

/* pd_tree_children, sorted for a stack: the heaviest comes last, and of equals the first by name.
 */
void pd_profile_children(const struct pd_profile *profile, struct pd_tree *tree,
			 struct pd_tree_node node, struct pd_tree_nodes *out);

#endif
