#include "order.h"

#include "tree/tree.h"

/* Both put the leftmost last, as it is the next to be popped. */
static int compare_names(const void *left, const void *right)
{
	const struct pd_tree_node *a = left, *b = right;

	return a->label < b->label ? 1 : -1;
}

static int compare_weights(const void *left, const void *right)
{
	const struct pd_tree_node *a = left, *b = right;

	if (a->total == b->total)
		return compare_names(a, b);
	return a->total > b->total ? 1 : -1;
}

/* Lists the tree's paths from left to right. */
static void walk(struct pd_tree *tree, enum order order, uint32_t *paths)
{
	struct pd_tree_nodes pending = { 0 };

	pd_vec_push(&pending, pd_tree_root(tree));
	while (pending.count) {
		size_t top = pending.count - 1;
		struct pd_tree_node node = pending.items[top];

		if (node.end - node.first <= 1 || node.self == node.total) {
			for (uint32_t i = node.first; i < node.end; i++)
				*paths++ = tree->order.items[i];
			pending.count--;
			continue;
		}
		pd_tree_children(tree, node, &pending);
		/* The parent waits for its children, with only the paths that end in it. */
		pending.items[top].end = pending.items[top + 1].first;
		pending.items[top].total = node.self;
		qsort(&pending.items[top + 1], pending.count - (top + 1), sizeof(node),
		      order == ORDER_WEIGHT ? compare_weights : compare_names);
	}
	free(pending.items);
}

/* Follows each cycle of the permutation, which saves a second array of entries. */
static void move_entries(struct entry *entries, uint32_t *sources, size_t count)
{
	for (uint32_t start = 0; start < count; start++) {
		struct entry displaced = entries[start];

		for (uint32_t to = start; sources[to] != to;) {
			uint32_t from = sources[to];

			entries[to] = from == start ? displaced : entries[from];
			sources[to] = to;
			to = from;
		}
	}
}

void order_entries(struct profile *profile, enum order order, bool reverse)
{
	struct pd_tree tree = { .labels = profile->name_of_frame, .from_leaves = reverse };
	uint32_t *sources;

	if (order == ORDER_TIME || !profile->entries.count)
		return;
	for (size_t i = 0; i < profile->entries.count; i++) {
		const struct entry *entry = &profile->entries.items[i];
		const struct stack *stack = &profile->stacks.items[entry->stack];

		pd_tree_add(&tree, (struct pd_tree_path){ stack->frames, stack->frame_count,
							  stack->command, entry_width(entry) });
	}
	sources = pd_alloc(profile->entries.count, sizeof(*sources));
	walk(&tree, order, sources);
	pd_tree_release(&tree);
	move_entries(profile->entries.items, sources, profile->entries.count);
	free(sources);
}
