/* Differential folded stacks. */
#include "profile/folded.h"

#include "cmd/diff/print.h"

struct printer {
	const struct runs *runs;
	struct pd_tree tree;
	struct pd_folded folded;
	PD_VEC(uint32_t) name_by_frame;
	PD_VEC(uint32_t) names; /* by level, down to the node being visited */
};

static uint32_t name_of(struct printer *printer, struct pd_str text, enum pd_mark mark)
{
	return pd_folded_name(&printer->folded,
			      &(struct pd_frame){ .function = text, .mark = mark }, false);
}

/* A frame keeps its spelling if all its stacks agree on one. Its mark is that of the first, which
 * is AFTER's if that side has it. */
static uint32_t name_node(struct printer *printer, struct pd_tree_node node)
{
	const struct names *names = &printer->runs->names;
	const struct spelling *spellings = names->spelling_by_frame.items;
	uint32_t first = pd_tree_path_at(&printer->tree, node.first)->frames[node.depth - 1];

	for (uint32_t i = node.first + 1; i < node.end; i++) {
		uint32_t frame = pd_tree_path_at(&printer->tree, i)->frames[node.depth - 1];

		if (frame != first && !pd_str_equal(spellings[frame].text, spellings[first].text))
			return name_of(printer, names->shown.items[node.label],
				       spellings[first].mark);
	}
	return printer->name_by_frame.items[first];
}

/* Scaled weights keep six decimals, or nine if they are below 1, and never become 0. */
static pd_weight scaled(pd_weight weight, long double scale)
{
	long double exact = weight * scale;
	unsigned step = exact < PD_WEIGHT_ONE ? 1 : 1000;

	if (scale == 1 || !weight)
		return weight;
	return PD_MIN((pd_weight)(exact / step + 0.5L) * step, PD_WEIGHT_MAX) ?: 1;
}

static void visit(struct printer *printer, struct pd_tree_node node, struct pd_tree_nodes *waiting)
{
	const struct runs *runs = printer->runs;
	const struct pd_tree_path *path = pd_tree_path_at(&printer->tree, node.first);
	pd_weight sums[SIDES];

	*pd_vec_at(&printer->names, node.depth - 1) = name_node(printer, node);
	/* Most nodes have a single path, whose rest needs no tree. */
	for (; node.end - node.first == 1 && node.depth < path->depth; node.depth++)
		*pd_vec_at(&printer->names, node.depth) =
			printer->name_by_frame.items[path->frames[node.depth]];
	if (tree_sum(runs, &printer->tree, node, true, sums))
		memcpy(pd_folded_add(&printer->folded, node.depth,
				     scaled(sums[BEFORE], runs_scale(runs, BEFORE)),
				     scaled(sums[AFTER], runs_scale(runs, AFTER))),
		       printer->names.items, node.depth * sizeof(*printer->names.items));
	pd_tree_children(&printer->tree, node, waiting);
}

void print_folded(const struct runs *runs)
{
	struct printer printer = { runs, tree_make(runs),
				   .folded = { .two_counts = true, .keep_leaf_blanks = true } };
	const struct spelling *spellings = runs->names.spelling_by_frame.items;
	struct pd_tree_nodes waiting = { 0 };

	for (size_t id = 0; id < runs->names.spelling_by_frame.count; id++)
		pd_vec_push(&printer.name_by_frame,
			    name_of(&printer, spellings[id].text, spellings[id].mark));
	pd_tree_children(&printer.tree, pd_tree_root(&printer.tree), &waiting);
	while (waiting.count)
		visit(&printer, waiting.items[--waiting.count], &waiting);
	pd_folded_print(&printer.folded);
	free(waiting.items);
	free(printer.name_by_frame.items);
	free(printer.names.items);
	pd_tree_release(&printer.tree);
}
