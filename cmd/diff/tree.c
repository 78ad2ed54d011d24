#include "cmd/diff/tree.h"

struct pd_tree tree_make(const struct runs *runs)
{
	struct pd_tree tree = { .labels.by_frame = runs->names.function_by_frame.items };

	for (uint32_t id = 0; id < runs->profile.entries.count; id++)
		pd_tree_add(&tree, pd_entry_stack(&runs->profile, id),
			    runs->profile.entries.items[id].weight, id);
	return tree;
}

bool tree_sum(const struct runs *runs, const struct pd_tree *tree, struct pd_tree_node node,
	      bool only_self, pd_weight sums[SIDES])
{
	bool found = false;

	sums[BEFORE] = sums[AFTER] = 0;
	for (uint32_t i = node.first; i < node.end; i++) {
		const struct pd_tree_path *path = pd_tree_path_at(tree, i);

		if (!only_self || path->depth == node.depth) {
			sums[side_of(runs, path->id)] += path->weight;
			found = true;
		}
	}
	return found;
}

struct search {
	const struct runs *runs;
	struct pd_tree tree;
	struct pd_tree_nodes nodes;
};

static long double growth_of(const struct search *search, struct pd_tree_node node)
{
	const struct runs *runs = search->runs;
	pd_weight sums[SIDES];

	tree_sum(runs, &search->tree, node, false, sums);
	return sums[AFTER] * runs_scale(runs, AFTER) - sums[BEFORE] * runs_scale(runs, BEFORE);
}

/* Recursive calls are inside the outermost one, so the walk ends there. */
static struct pd_tree_node find_call(struct search *search, uint32_t function)
{
	struct pd_tree_node best = pd_tree_root(&search->tree);
	long double most = 0;

	pd_vec_push(&search->nodes, best);
	while (search->nodes.count) {
		struct pd_tree_node node = search->nodes.items[--search->nodes.count];

		if (node.label != function) {
			pd_tree_children(&search->tree, node, &search->nodes);
		} else if (!best.depth || growth_of(search, node) > most) {
			best = node;
			most = growth_of(search, node);
		}
	}
	return best;
}

static struct pd_tree_node follow_growth(struct search *search, struct pd_tree_node node)
{
	long double half = growth_of(search, node) / 2;

	for (bool moved = true; moved;) {
		long double most = half;

		moved = false;
		search->nodes.count = 0;
		pd_tree_children(&search->tree, node, &search->nodes);
		for (size_t i = 0; i < search->nodes.count; i++) {
			long double growth = growth_of(search, search->nodes.items[i]);

			if (growth > most) {
				most = growth;
				node = search->nodes.items[i];
				moved = true;
			}
		}
	}
	return node;
}

struct call_path tree_growth_path(const struct runs *runs, uint32_t function)
{
	struct search search = { runs, .tree = tree_make(runs) };
	struct call_path path = { 0 };
	struct pd_tree_node node;

	node = find_call(&search, function);
	node = follow_growth(&search, node);
	path.focus = SIZE_MAX;
	for (uint32_t i = 0, previous = PD_NO_ID; i < node.depth; i++) {
		uint32_t label =
			pd_tree_label(&search.tree, pd_tree_path_at(&search.tree, node.first), i);

		if (label == function && path.focus == SIZE_MAX)
			path.focus = path.functions.count;
		if (label != previous)
			pd_vec_push(&path.functions, label);
		previous = label;
	}
	free(search.nodes.items);
	pd_tree_release(&search.tree);
	return path;
}
