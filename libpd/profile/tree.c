#include "profile/tree.h"

static uint32_t path_length(const struct pd_tree_path *path)
{
	return path->depth + (path->head != PD_NO_ID);
}

uint32_t pd_tree_label(const struct pd_tree *tree, uint32_t path_index, uint32_t depth)
{
	const struct pd_tree_path *path = &tree->paths.items[path_index];
	uint32_t length = path_length(path), at, frame;

	if (depth >= length)
		return PD_NO_ID;
	at = tree->from_leaves ? length - 1 - depth : depth;
	if (path->head == PD_NO_ID)
		frame = path->frames[at];
	else
		frame = at ? path->frames[at - 1] : path->head;
	return tree->labels ? tree->labels[frame] : frame;
}

void pd_tree_add(struct pd_tree *tree, struct pd_tree_path path)
{
	pd_vec_push(&tree->order, (uint32_t)tree->paths.count);
	pd_vec_push(&tree->paths, path);
}

struct pd_tree_node pd_tree_root(const struct pd_tree *tree)
{
	struct pd_tree_node root = { .label = PD_NO_ID, .end = (uint32_t)tree->paths.count };

	for (size_t i = 0; i < tree->paths.count; i++) {
		root.total += tree->paths.items[i].weight;
		if (!path_length(&tree->paths.items[i]))
			root.self += tree->paths.items[i].weight;
	}
	return root;
}

/* Append a child for each label below the node, with the number of its paths in `end`.
 * child_by_label then holds each child's position plus one. Returns how many paths go on. */
static uint32_t find_children(struct pd_tree *tree, const struct pd_tree_node *node,
			      struct pd_tree_nodes *out)
{
	uint32_t continuing = 0;

	for (uint32_t i = node->first; i < node->end; i++) {
		const struct pd_tree_path *path = &tree->paths.items[tree->order.items[i]];
		uint32_t label = pd_tree_label(tree, tree->order.items[i], node->depth), *number;
		struct pd_tree_node *child;

		if (label == PD_NO_ID)
			continue;
		number = pd_vec_at(&tree->child_by_label, label);
		if (!*number) {
			pd_vec_push(out, (struct pd_tree_node){ .label = label,
								.depth = node->depth + 1 });
			*number = (uint32_t)out->count;
		}
		child = &out->items[*number - 1];
		child->total += path->weight;
		if (path_length(path) == child->depth)
			child->self += path->weight;
		child->end++;
		continuing++;
	}
	return continuing;
}

/* Put the paths that end here first, then each child's. The grouping is stable, so doing it again
 * moves nothing, and nodes that were handed out earlier keep their runs. */
static void group_paths(struct pd_tree *tree, const struct pd_tree_node *node,
			struct pd_tree_nodes *out)
{
	size_t count = node->end - node->first;
	uint32_t next_ended = node->first;

	pd_vec_reserve(&tree->regrouped, count);
	memcpy(tree->regrouped.items, tree->order.items + node->first, count * sizeof(uint32_t));
	for (size_t i = 0; i < count; i++) {
		uint32_t path = tree->regrouped.items[i];
		uint32_t label = pd_tree_label(tree, path, node->depth), *next = &next_ended;

		if (label != PD_NO_ID)
			next = &out->items[tree->child_by_label.items[label] - 1].end;
		tree->order.items[(*next)++] = path;
	}
}

void pd_tree_children(struct pd_tree *tree, struct pd_tree_node node, struct pd_tree_nodes *out)
{
	size_t first_child = out->count;
	uint32_t next = node.end - find_children(tree, &node, out);

	if (out->count == first_child)
		return;
	if (out->count == first_child + 1 && next == node.first) {
		out->items[first_child].first = node.first;
		out->items[first_child].end = node.end;
	} else {
		for (size_t i = first_child; i < out->count; i++) {
			uint32_t paths = out->items[i].end;

			out->items[i].first = out->items[i].end = next;
			next += paths;
		}
		group_paths(tree, &node, out);
	}
	for (size_t i = first_child; i < out->count; i++)
		tree->child_by_label.items[out->items[i].label] = 0;
}

void pd_tree_release(struct pd_tree *tree)
{
	free(tree->paths.items);
	free(tree->order.items);
	free(tree->regrouped.items);
	free(tree->child_by_label.items);
	*tree = (struct pd_tree){ 0 };
}
