/* Grouping a run is one step of a radix sort, with labels for digits. Input comes nearly in order,
 * so each item notes how many levels it shares with the one before, and few frames are read. */
#include "profile/tree.h"

enum {
	FETCH_AHEAD = 12,
	FEW_GROUPS = 16
};

uint32_t pd_labels_shared(struct pd_labels labels, struct pd_stack a, struct pd_stack b)
{
	uint32_t level = 0, limit = PD_MIN(a.depth, b.depth);

	/* Equal frames have equal labels, and are quicker to compare. */
	while (!labels.from_leaves && level < limit && a.frames[level] == b.frames[level])
		level++;
	while (level < limit && pd_label_at(labels, a, level) == pd_label_at(labels, b, level))
		level++;
	return level;
}

void pd_tree_add(struct pd_tree *tree, struct pd_stack stack, pd_weight weight, uint32_t id)
{
	struct pd_tree_item item = { .path = (uint32_t)tree->paths.count };

	if (item.path) {
		const struct pd_tree_path *last = &tree->paths.items[item.path - 1];

		item.shared = pd_labels_shared(
			tree->labels, (struct pd_stack){ last->frames, last->depth }, stack);
	}
	pd_vec_push(&tree->items, item);
	pd_vec_push(&tree->paths, (struct pd_tree_path){ stack.frames, stack.depth, id, weight });
}

static void add_weights(const struct pd_tree *tree, struct pd_tree_node *node, uint32_t first,
			uint32_t end)
{
	for (uint32_t at = first; at < end; at++) {
		const struct pd_tree_path *path = pd_tree_path_at(tree, at);

		node->total += path->weight;
		node->self += path->depth == node->depth ? path->weight : 0;
	}
}

struct pd_tree_node pd_tree_root(const struct pd_tree *tree)
{
	struct pd_tree_node root = { .label = PD_NO_ID, .end = (uint32_t)tree->paths.count };

	add_weights(tree, &root, 0, root.end);
	return root;
}

/* A label's slot holds the position of its group plus 1, and later where its next item goes.
 * Between calls all are 0. PD_NO_ID, for the paths that have ended, wraps round to the first. */
static uint32_t *slot_of(struct pd_tree *tree, uint32_t label)
{
	return pd_vec_at(&tree->slots, (uint32_t)(label + 1));
}

/* Paths that were added in no order lie all over memory, and waiting for them is most of a sort. */
static inline __attribute__((always_inline)) void
fetch_ahead(const struct pd_tree *tree, uint32_t at, const struct pd_tree_node *node)
{
	if (at + 2 * FETCH_AHEAD < node->end)
		__builtin_prefetch(pd_tree_path_at(tree, at + 2 * FETCH_AHEAD));
	if (at + FETCH_AHEAD < node->end) {
		const struct pd_tree_path *path = pd_tree_path_at(tree, at + FETCH_AHEAD);
		uint32_t level = PD_MIN(node->depth, path->depth);

		__builtin_prefetch(path->frames +
				   (tree->labels.from_leaves ? path->depth - level : level));
	}
}

/* A segment is a run of neighbours with one label. A group is all the segments of a label, and has
 * the number of their paths in `end`. */
static void find_groups(struct pd_tree *tree, const struct pd_tree_node *node, bool weighed)
{
	struct pd_tree_item *items = tree->items.items;

	tree->segments.count = tree->groups.count = 0;
	for (uint32_t first = node->first, end; first < node->end; first = end) {
		uint32_t label = pd_tree_label(tree, pd_tree_path_at(tree, first), node->depth);
		uint32_t *slot = slot_of(tree, label);
		struct pd_tree_node *group;

		fetch_ahead(tree, first, node);
		for (end = first + 1; end < node->end && items[end].shared > node->depth;)
			end++;
		items[first].shared = 0; /* it may be about to follow another item */
		pd_vec_push(&tree->segments, (struct pd_tree_segment){ label, first, end });
		if (!*slot) {
			pd_vec_push(
				&tree->groups,
				(struct pd_tree_node){ .label = label, .depth = node->depth + 1 });
			*slot = (uint32_t)tree->groups.count;
		}
		group = &tree->groups.items[*slot - 1];
		/* Until the group is placed, `first` is its rank among those first seen. */
		group->first = label == PD_NO_ID ? PD_NO_ID : *slot;
		group->end += end - first;
		if (weighed && label != PD_NO_ID)
			add_weights(tree, group, first, end);
	}
}

static int compare_groups(const void *left, const void *right, void *context)
{
	const struct pd_tree_node *a = left, *b = right;
	const struct pd_tree *tree = context;

	if (tree->order == PD_BY_WEIGHT && a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return (tree->order == PD_FIRST_SEEN ? a->first < b->first : a->label < b->label) ? -1 : 1;
}

/* Most nodes have few children, often in order, for which qsort costs more than the rest. */
static void sort_groups(struct pd_tree *tree)
{
	struct pd_tree_node *groups = tree->groups.items;

	if (tree->groups.count > FEW_GROUPS) {
		qsort_r(groups, tree->groups.count, sizeof(*groups), compare_groups, tree);
		return;
	}
	for (size_t i = 1; i < tree->groups.count; i++) {
		struct pd_tree_node group = groups[i];
		size_t at = i;

		for (; at && compare_groups(&group, &groups[at - 1], tree) < 0; at--)
			groups[at] = groups[at - 1];
		groups[at] = group;
	}
}

/* Leaves the node's children in tree->groups. The grouping is stable, so doing it again moves
 * nothing, and nodes that were handed out earlier keep their runs. */
static void split(struct pd_tree *tree, const struct pd_tree_node *node, bool weighed)
{
	uint32_t next = node->first;

	find_groups(tree, node, weighed);
	sort_groups(tree);
	for (size_t i = 0; i < tree->groups.count; i++) {
		struct pd_tree_node *group = &tree->groups.items[i];

		*slot_of(tree, group->label) = group->first = next;
		next = group->end += next;
	}
	if (tree->groups.count > 1) {
		pd_vec_reserve(&tree->spare, tree->items.count);
		for (size_t i = 0; i < tree->segments.count; i++) {
			const struct pd_tree_segment *segment = &tree->segments.items[i];
			uint32_t *to = slot_of(tree, segment->label);

			for (uint32_t at = segment->first; at < segment->end; at++)
				tree->spare.items[(*to)++] = tree->items.items[at];
		}
		memcpy(tree->items.items + node->first, tree->spare.items + node->first,
		       (node->end - node->first) * sizeof(struct pd_tree_item));
	}
	for (size_t i = 0; i < tree->groups.count; i++)
		*slot_of(tree, tree->groups.items[i].label) = 0;
	if (tree->groups.count && tree->groups.items[tree->groups.count - 1].label == PD_NO_ID)
		tree->groups.count--;
}

void pd_tree_children(struct pd_tree *tree, struct pd_tree_node node, struct pd_tree_nodes *out)
{
	split(tree, &node, true);
	for (size_t i = 0; i < tree->groups.count; i++)
		pd_vec_push(out, tree->groups.items[i]);
}

void pd_tree_sort(struct pd_tree *tree)
{
	struct pd_tree_nodes waiting = { 0 };

	pd_vec_push(&waiting, (struct pd_tree_node){ .end = (uint32_t)tree->paths.count });
	while (waiting.count) {
		split(tree, &waiting.items[--waiting.count], tree->order == PD_BY_WEIGHT);
		for (size_t i = 0; i < tree->groups.count; i++)
			if (tree->groups.items[i].end - tree->groups.items[i].first > 1)
				pd_vec_push(&waiting, tree->groups.items[i]);
	}
	free(waiting.items);
}

void pd_tree_release(struct pd_tree *tree)
{
	free(tree->paths.items);
	free(tree->items.items);
	free(tree->spare.items);
	free(tree->segments.items);
	free(tree->groups.items);
	free(tree->slots.items);
	*tree = (struct pd_tree){ 0 };
}

/* Keep the part that ends, or for callees starts, at the focus. False if the stack misses it. */
static bool cut_at_focus(struct pd_stack *stack, struct pd_labels labels, uint32_t focus)
{
	uint32_t at = 0;

	while (at < stack->depth && labels.by_frame[stack->frames[at]] != focus)
		at++;
	if (at == stack->depth)
		return false;
	*stack = labels.from_leaves ? (struct pd_stack){ stack->frames, at + 1 }
				    : (struct pd_stack){ stack->frames + at, stack->depth - at };
	return true;
}

struct pd_tree pd_profile_tree(const struct pd_profile *profile, struct pd_selection selection)
{
	struct pd_tree tree = { .labels = { profile->function_by_frame.items, selection.callers } };
	const struct pd_frame *frames = profile->stacks.frames.items;

	for (uint32_t id = 0; id < profile->entries.count; id++) {
		struct pd_stack stack = pd_entry_stack(profile, id);
		struct pd_str object =
			stack.depth ? frames[stack.frames[stack.depth - 1]].object : PD_STR("");

		if (profile->entries.items[id].samples &&
		    (selection.event == PD_NO_ID ||
		     selection.event == profile->entries.items[id].event) &&
		    (!selection.object.len || pd_str_equal(selection.object, object)) &&
		    (selection.focus == PD_NO_ID ||
		     cut_at_focus(&stack, tree.labels, selection.focus)))
			pd_tree_add(&tree, stack, profile->entries.items[id].weight, id);
	}
	return tree;
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct pd_tree_node *a = left, *b = right;
	const struct pd_frame *functions = context;

	if (a->total != b->total)
		return a->total < b->total ? -1 : 1;
	return pd_str_compare(functions[b->label].function, functions[a->label].function)
		       ?: (a->label < b->label) - (a->label > b->label);
}

void pd_profile_children(const struct pd_profile *profile, struct pd_tree *tree,
			 struct pd_tree_node node, struct pd_tree_nodes *out)
{
	size_t first = out->count;

	pd_tree_children(tree, node, out);
	if (out->count - first > 1)
		qsort_r(out->items + first, out->count - first, sizeof(*out->items), compare_nodes,
			profile->functions.items);
}
