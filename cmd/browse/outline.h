/* A call tree as the rows that are open to view, with a cursor. The rows are kept in two lists that
 * meet at the cursor, so opening one costs only its children, however many rows there are. */
#ifndef BROWSE_OUTLINE_H
#define BROWSE_OUTLINE_H

#include "profile/tree.h"

enum {
	OUTLINE_MAX_ROWS = 2000000 /* that opening everything may give */
};

struct row {
	struct pd_tree_node node;
	uint32_t indent; /* columns */
	bool open, has_children;
};

struct rows {
	struct row *items;
	size_t count, capacity;
};

struct outline {
	const struct pd_profile *profile;
	struct pd_tree tree;
	pd_weight weight;  /* of the whole tree */
	struct rows upto;  /* from the first row to the cursor's */
	struct rows after; /* from the last row back to the one after the cursor */
	struct pd_tree_nodes children;
};

/* Start with the top level's rows, closed. There are none if no sample is selected. */
void outline_init(struct outline *outline, const struct pd_profile *profile,
		  struct pd_selection selection);
void outline_release(struct outline *outline);

static inline size_t outline_count(const struct outline *outline)
{
	return outline->upto.count + outline->after.count;
}

/* The rest need at least one row. Pointers to rows last until the next change. */

static inline size_t outline_cursor(const struct outline *outline)
{
	return outline->upto.count - 1;
}

static inline struct row *outline_current(const struct outline *outline)
{
	return &outline->upto.items[outline_cursor(outline)];
}

struct row *outline_row(const struct outline *outline, size_t position);

/* A position past the end means the last row. */
void outline_go_to(struct outline *outline, size_t position);
void outline_go_to_parent(struct outline *outline);

/* To a node of the outline's tree, opening the rows that hide it. */
void outline_go_to_node(struct outline *outline, struct pd_tree_node node);

/* Down the open rows, to the last that has nearly all the weight of the cursor's. */
void outline_go_to_fork(struct outline *outline);

/* Open the cursor's row. Returns how many rows that adds. */
size_t outline_open(struct outline *outline);
/* Open it, and below it each row that is an only child. */
void outline_open_chain(struct outline *outline);
/* Open it and its heaviest children, while they have at least this weight. */
void outline_open_hot_path(struct outline *outline, pd_weight least);
void outline_close(struct outline *outline);

/* False if the limit was reached. */
bool outline_open_all(struct outline *outline);
void outline_close_all(struct outline *outline);

#endif
