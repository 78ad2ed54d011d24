/* Differential folded stacks. */
#include <unistd.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/diff/print.h"

struct line {
	pd_weight weight[SIDES];
	struct pd_str stack;
};

struct printer {
	const struct profiles *profiles;
	struct pd_tree tree;
	struct pd_buf stack; /* the text down to the node being visited */
	PD_VEC(size_t) ends; /* by depth: where that much of the text ends */
	PD_VEC(struct line) lines;
	struct pd_arena arena;
};

static const struct path *path_at(const struct printer *printer, uint32_t position)
{
	return &printer->profiles->paths.items[printer->tree.order.items[position]];
}

static void add_frame(struct printer *printer, size_t depth, struct pd_str name, enum pd_mark mark)
{
	if (depth)
		pd_buf_add_char(&printer->stack, ';');
	pd_add_folded_name(&printer->stack, name);
	if (mark)
		pd_buf_add_text(&printer->stack, pd_mark_text(mark));
}

/* A frame keeps its spelling if all its stacks agree on one, and the mark that AFTER gave it. */
static void add_shared_frame(struct printer *printer, struct pd_tree_node node)
{
	const struct names *names = &printer->profiles->names;
	const struct spelling *spellings = names->spelling_by_frame.items;
	const struct path *model = path_at(printer, node.first);
	size_t depth = node.depth - 1;
	uint32_t first = model->stack.frames[depth];
	bool agreed = true;

	for (uint32_t i = node.first + 1; i < node.end; i++) {
		const struct path *path = path_at(printer, i);
		uint32_t frame = path->stack.frames[depth];

		agreed &= frame == first ||
			  pd_str_equal(spellings[frame].text, spellings[first].text);
		if (!model->seen[AFTER] && path->seen[AFTER])
			model = path;
	}
	add_frame(printer, depth, agreed ? spellings[first].text : names->shown.items[node.label],
		  spellings[model->stack.frames[depth]].mark);
}

/* Make a line of the text so far, if any of the node's paths has this many frames. */
static void end_line(struct printer *printer, struct pd_tree_node node, size_t depth)
{
	struct line line = { 0 };
	bool ends_here = false;

	for (uint32_t i = node.first; i < node.end; i++) {
		const struct path *path = path_at(printer, i);

		if (path->stack.depth == depth) {
			line.weight[BEFORE] += path->weight[BEFORE];
			line.weight[AFTER] += path->weight[AFTER];
			ends_here = true;
		}
	}
	if (!ends_here)
		return;
	line.stack.ptr = pd_arena_copy(&printer->arena, printer->stack.ptr, printer->stack.len);
	line.stack.len = printer->stack.len;
	pd_vec_push(&printer->lines, line);
}

static void visit(struct printer *printer, struct pd_tree_node node, struct pd_tree_nodes *waiting)
{
	const struct spelling *spellings = printer->profiles->names.spelling_by_frame.items;
	struct pd_stack stack = path_at(printer, node.first)->stack;

	printer->stack.len = *pd_vec_at(&printer->ends, node.depth - 1);
	/* Most nodes have a single path, whose rest needs no tree. */
	if (node.end - node.first == 1) {
		for (size_t i = node.depth - 1; i < stack.depth; i++)
			add_frame(printer, i, spellings[stack.frames[i]].text,
				  spellings[stack.frames[i]].mark);
		end_line(printer, node, stack.depth);
		return;
	}
	add_shared_frame(printer, node);
	*pd_vec_at(&printer->ends, node.depth) = printer->stack.len;
	end_line(printer, node, node.depth);
	pd_tree_children(&printer->tree, node, waiting);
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

static int compare_lines(const void *a, const void *b)
{
	return pd_str_compare(((const struct line *)a)->stack, ((const struct line *)b)->stack);
}

static void print_lines(const struct printer *printer)
{
	bool terminal = isatty(STDOUT_FILENO);
	struct pd_buf out = { 0 };

	for (size_t i = 0; i < printer->lines.count; i++) {
		const struct line *line = &printer->lines.items[i];

		/* As pd-fold does, keep the line from passing for a comment. */
		if (pd_str_starts(line->stack, "#"))
			pd_buf_add_char(&out, '_');
		if (terminal)
			pd_add_printable(&out, line->stack);
		else
			pd_buf_add_str(&out, line->stack);
		for (enum side side = BEFORE; side < SIDES; side++) {
			pd_buf_add_char(&out, ' ');
			pd_buf_add_weight(&out, scaled(line->weight[side],
						       profiles_scale(printer->profiles, side)));
		}
		pd_buf_add_char(&out, '\n');
		pd_flush_if_full(&out);
	}
	pd_flush(&out);
	pd_buf_release(&out);
}

void print_folded(const struct profiles *profiles)
{
	struct printer printer = { .profiles = profiles };
	struct pd_tree_nodes waiting = { 0 };

	tree_make(&printer.tree, profiles);
	pd_tree_children(&printer.tree, pd_tree_root(&printer.tree), &waiting);
	while (waiting.count)
		visit(&printer, waiting.items[--waiting.count], &waiting);
	if (printer.lines.count)
		qsort(printer.lines.items, printer.lines.count, sizeof(struct line), compare_lines);
	print_lines(&printer);

	free(waiting.items);
	free(printer.ends.items);
	free(printer.lines.items);
	pd_buf_release(&printer.stack);
	pd_arena_release(&printer.arena);
	pd_tree_release(&printer.tree);
}
