#include "cmd/diff/tree.h"

void tree_make(struct pd_tree *tree, const struct profiles *profiles)
{
	*tree = (struct pd_tree){ .labels = profiles->names.function_by_frame.items };
	for (size_t i = 0; i < profiles->paths.count; i++) {
		struct pd_stack stack = profiles->paths.items[i].stack;

		pd_tree_add(tree, (struct pd_tree_path){ stack.frames, stack.depth, PD_NO_ID, 0 });
	}
}

struct search {
	const struct profiles *profiles;
	struct pd_tree tree;
	struct pd_tree_nodes nodes;
};

static long double growth_of(const struct search *search, struct pd_tree_node node)
{
	const struct profiles *profiles = search->profiles;
	pd_weight before = 0, after = 0;

	for (uint32_t i = node.first; i < node.end; i++) {
		const struct path *path = &profiles->paths.items[search->tree.order.items[i]];

		before += path->weight[BEFORE];
		after += path->weight[AFTER];
	}
	return after * profiles_scale(profiles, AFTER) - before * profiles_scale(profiles, BEFORE);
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

struct call_path tree_growth_path(const struct profiles *profiles, uint32_t function)
{
	struct search search = { .profiles = profiles };
	struct call_path path = { 0 };
	struct pd_tree_node node;
	const uint32_t *frames;

	tree_make(&search.tree, profiles);
	node = find_call(&search, function);
	path.focus = node.depth - 1;
	node = follow_growth(&search, node);
	frames = search.tree.paths.items[search.tree.order.items[node.first]].frames;
	for (size_t i = 0; i < node.depth; i++)
		pd_vec_push(&path.functions, search.tree.labels[frames[i]]);
	free(search.nodes.items);
	pd_tree_release(&search.tree);
	return path;
}
