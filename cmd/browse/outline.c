#include "cmd/browse/outline.h"

static bool has_children(const struct pd_tree *tree, const struct pd_tree_node *node)
{
	if (node->total > node->self)
		return true;
	for (uint32_t i = node->first; i < node->end; i++)
		if (pd_tree_path_at(tree, i)->depth > node->depth)
			return true;
	return false;
}

/* Move rows from the end of one list to the end of the other, which reverses them. */
static void shift_rows(struct rows *from, size_t count, struct rows *to)
{
	while (count--)
		pd_vec_push(to, from->items[--from->count]);
}

/* Put a row's children, closed, first among the rows after the cursor. An only child is indented
 * less, which keeps long chains of calls on the screen. Returns how many there are. */
static size_t insert_children(struct outline *outline, const struct row *parent)
{
	struct pd_tree_nodes *children = &outline->children;

	children->count = 0;
	pd_profile_children(outline->profile, &outline->tree, parent->node, children);
	for (size_t i = 0; i < children->count; i++) {
		struct row row = { .node = children->items[i] };

		row.indent =
			parent->node.depth ? parent->indent + (children->count == 1 ? 1 : 2) : 0;
		row.has_children = has_children(&outline->tree, &row.node);
		pd_vec_push(&outline->after, row);
	}
	return children->count;
}

void outline_init(struct outline *outline, const struct pd_profile *profile,
		  struct pd_selection selection)
{
	struct row root;

	*outline =
		(struct outline){ .profile = profile, .tree = pd_profile_tree(profile, selection) };
	root = (struct row){ .node = pd_tree_root(&outline->tree) };
	outline->weight = root.node.total;
	if (insert_children(outline, &root))
		shift_rows(&outline->after, 1, &outline->upto);
}

void outline_release(struct outline *outline)
{
	pd_tree_release(&outline->tree);
	free(outline->upto.items);
	free(outline->after.items);
	free(outline->children.items);
}

struct row *outline_row(const struct outline *outline, size_t position)
{
	return position < outline->upto.count
		       ? &outline->upto.items[position]
		       : &outline->after.items[outline_count(outline) - 1 - position];
}

void outline_go_to(struct outline *outline, size_t position)
{
	size_t cursor = outline_cursor(outline);

	position = PD_MIN(position, outline_count(outline) - 1);
	if (position > cursor)
		shift_rows(&outline->after, position - cursor, &outline->upto);
	else
		shift_rows(&outline->upto, cursor - position, &outline->after);
}

void outline_go_to_parent(struct outline *outline)
{
	uint32_t depth = outline_current(outline)->node.depth;

	while (depth > 1 && outline_current(outline)->node.depth >= depth)
		shift_rows(&outline->upto, 1, &outline->after);
}

void outline_go_to_node(struct outline *outline, struct pd_tree_node node)
{
	for (size_t at = 0; at < outline_count(outline); at++) {
		struct pd_tree_node row;

		outline_go_to(outline, at);
		row = outline_current(outline)->node;
		if (row.first > node.first || row.end < node.end)
			continue;
		if (row.depth == node.depth)
			return;
		outline_open(outline);
	}
}

void outline_go_to_fork(struct outline *outline)
{
	pd_weight least = outline_current(outline)->node.total / 10 * 9;

	for (size_t at = outline_cursor(outline) + 1;
	     outline_current(outline)->open && outline_row(outline, at)->node.total >= least; at++)
		outline_go_to(outline, at);
}

size_t outline_open(struct outline *outline)
{
	struct row *row = outline_current(outline);

	if (row->open || !row->has_children)
		return 0;
	row->open = true;
	return insert_children(outline, row);
}

void outline_close(struct outline *outline)
{
	struct row *row = outline_current(outline);
	struct rows *after = &outline->after;

	row->open = false;
	while (after->count && after->items[after->count - 1].node.depth > row->node.depth)
		after->count--;
}

void outline_open_chain(struct outline *outline)
{
	size_t start = outline_cursor(outline);

	while (outline_open(outline) == 1)
		outline_go_to(outline, outline_cursor(outline) + 1);
	outline_go_to(outline, start);
}

void outline_open_hot_path(struct outline *outline, pd_weight least)
{
	size_t start = outline_cursor(outline);

	while (outline_current(outline)->node.total >= least && outline_open(outline))
		outline_go_to(outline, outline_cursor(outline) + 1);
	outline_go_to(outline, start);
}

bool outline_open_all(struct outline *outline)
{
	struct pd_tree_node current = outline_current(outline)->node;
	size_t position = 0;

	for (size_t at = 0; at < outline_count(outline); at++) {
		outline_go_to(outline, at);
		if (outline_count(outline) < OUTLINE_MAX_ROWS)
			outline_open(outline);
		if (outline_current(outline)->node.first == current.first &&
		    outline_current(outline)->node.depth == current.depth)
			position = at;
	}
	outline_go_to(outline, position);
	return outline_count(outline) < OUTLINE_MAX_ROWS;
}

void outline_close_all(struct outline *outline)
{
	struct rows *lists[] = { &outline->upto, &outline->after };

	for (size_t list = 0; list < PD_COUNT(lists); list++) {
		struct rows *rows = lists[list];
		size_t kept = 0;

		for (size_t i = 0; i < rows->count; i++) {
			rows->items[i].open = false;
			if (rows->items[i].node.depth == 1)
				rows->items[kept++] = rows->items[i];
		}
		rows->count = kept;
	}
}
