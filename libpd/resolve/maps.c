#include "resolve/maps.h"

static struct pd_maps_node *hold(struct pd_maps_node *node)
{
	if (node)
		node->holders++;
	return node;
}

/* The recursion is as deep as the treap: logarithmic, as no input can choose its priorities. */
static void drop(struct pd_maps_node *node)
{
	while (node && !--node->holders) {
		struct pd_maps_node *above = node->above;

		drop(node->below);
		free(node);
		node = above;
	}
}

/* Exchange a hold on a node for one on an equal node that may be changed. */
static struct pd_maps_node *unshare(struct pd_maps_node *node)
{
	struct pd_maps_node *copy;

	if (node->holders == 1)
		return node;
	node->holders--;
	copy = pd_alloc(1, sizeof(*copy));
	*copy = (struct pd_maps_node){ node->mapping, hold(node->below), hold(node->above),
				       node->priority, 1 };
	return copy;
}

/* Part a tree into the mappings that start below an address, and the rest. */
static void split(struct pd_maps_node *tree, uint64_t address, struct pd_maps_node **below,
		  struct pd_maps_node **rest)
{
	while (tree) {
		tree = unshare(tree);
		if (tree->mapping.start < address) {
			*below = tree;
			below = &tree->above;
			tree = tree->above;
		} else {
			*rest = tree;
			rest = &tree->below;
			tree = tree->below;
		}
	}
	*below = *rest = NULL;
}

static struct pd_maps_node *join(struct pd_maps_node *low, struct pd_maps_node *high)
{
	struct pd_maps_node *root, **link = &root;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = low = unshare(low);
			link = &low->above;
			low = low->above;
		} else {
			*link = high = unshare(high);
			link = &high->below;
			high = high->below;
		}
	}
	*link = low ? low : high;
	return root;
}

static struct pd_maps_node *append(struct pd_maps_node *tree, const struct pd_mapping *mapping)
{
	struct pd_maps_node *node;

	if (!mapping->image)
		return tree;
	node = pd_alloc(1, sizeof(*node));
	*node = (struct pd_maps_node){ .mapping = *mapping, .holders = 1 };
	/* The node's own address, which the system randomizes, is in the hash. */
	node->below = node;
	node->priority = pd_hash(node, sizeof(*node));
	node->below = NULL;
	return join(tree, node);
}

void pd_maps_put(struct pd_maps *maps, const struct pd_mapping *mapping)
{
	struct pd_mapping lower = { .start = mapping->start }, upper = { 0 };
	struct pd_maps_node *below, *rest, *covered, *above;
	const struct pd_mapping *old;

	if (mapping->start >= mapping->end)
		return;
	old = pd_maps_find(maps, mapping->start);
	if (old && old->start < mapping->start) {
		lower = *old;
		lower.end = mapping->start;
	}
	old = pd_maps_find(maps, mapping->end);
	if (old && old->start < mapping->end) {
		upper = *old;
		upper.offset += mapping->end - old->start;
		upper.start = mapping->end;
	}
	split(maps->root, lower.start, &below, &rest);
	split(rest, mapping->end, &covered, &above);
	drop(covered);
	maps->root = join(append(append(append(below, &lower), mapping), &upper), above);
}

struct pd_maps pd_maps_copy(const struct pd_maps *maps)
{
	return (struct pd_maps){ hold(maps->root) };
}

void pd_maps_release(struct pd_maps *maps)
{
	drop(maps->root);
	maps->root = NULL;
}
