/* The call trees, as text. */
#include "base/display.h"
#include "cli/output.h"
#include "cmd/callgraph/callgraph.h"

/* Where a node that waits to be printed goes. */
struct placing {
	size_t indent; /* bytes of the margin that it shares with its parent */
	uint32_t parent_label;
	enum {
		ONLY_CHILD,
		MIDDLE_CHILD,
		LAST_CHILD
	} rank;
};

struct printer {
	const struct callgraph *graph;
	struct pd_tree tree;
	uint32_t top_depth; /* of the nodes that --depth counts from */
	pd_weight whole;    /* what --min is a share of */
	struct pd_tree_nodes waiting;
	PD_VEC(struct placing) placings; /* one for each waiting node */
	struct pd_buf margin, name, out;
};

static void print_tsv_row(struct printer *printer, const struct pd_tree_node *node)
{
	const struct callgraph *graph = printer->graph;
	const struct pd_frame *function = &graph->profile.functions.items[node->label];
	struct pd_buf *out = &printer->out;
	bool callers = printer->tree.labels.from_leaves;

	pd_buf_printf(out, "%s\t%u\t%.2f\t", callers ? "callers" : "callees", node->depth - 1,
		      pd_weight_percent(node->total, graph->weight));
	pd_buf_add_weight(out, node->total);
	if (callers) {
		pd_buf_add_text(out, "\t-\t-");
	} else {
		pd_buf_printf(out, "\t%.2f\t", pd_weight_percent(node->self, graph->weight));
		pd_buf_add_weight(out, node->self);
	}
	pd_buf_add_char(out, '\t');
	pd_add_cell(out, function->object.len ? function->object : PD_STR("-"));
	pd_buf_add_char(out, '\t');
	printer->name.len = 0;
	pd_add_function_name(&printer->name, function);
	pd_add_cell(out, pd_buf_str(&printer->name));
	pd_buf_add_char(out, '\n');
}

static void print_line(struct printer *printer, const struct pd_tree_node *node,
		       struct placing placing)
{
	static const char *const branches[] = { "", "├─ ", "└─ " }, *const below[] = { "", "│  ",
										       "   " };
	const struct callgraph *graph = printer->graph;
	const struct pd_frame *functions = graph->profile.functions.items;
	const struct pd_frame *function = &functions[node->label];
	struct pd_buf *out = &printer->out;

	pd_buf_printf(out, "%6.2f%%  ", pd_weight_percent(node->total, graph->weight));
	if (!printer->tree.labels.from_leaves && node->self)
		pd_buf_printf(out, "%6.2f%%  ", pd_weight_percent(node->self, graph->weight));
	else if (!printer->tree.labels.from_leaves)
		pd_buf_printf(out, "%9s", "");
	printer->margin.len = placing.indent;
	pd_buf_add_str(out, pd_buf_str(&printer->margin));
	pd_buf_add_text(out, branches[placing.rank]);
	pd_buf_add_text(&printer->margin, below[placing.rank]);
	pd_add_function_label(
		out, function,
		placing.parent_label == PD_NO_ID ||
			!pd_str_equal(function->object, functions[placing.parent_label].object));
	pd_buf_add_char(out, '\n');
}

static void queue_children(struct printer *printer, struct pd_tree_node parent)
{
	struct pd_tree_nodes *waiting = &printer->waiting;
	size_t first = waiting->count, kept = first;

	if (parent.depth >= printer->top_depth + printer->graph->max_depth)
		return;
	pd_profile_children(&printer->graph->profile, &printer->tree, parent, waiting);
	for (size_t i = first; i < waiting->count; i++)
		if (pd_weight_percent(waiting->items[i].total, printer->whole) >=
		    printer->graph->min_percent)
			waiting->items[kept++] = waiting->items[i];
	waiting->count = kept;
	for (size_t i = first; i < kept; i++)
		*pd_vec_at(&printer->placings, i) = (struct placing){
			.indent = printer->margin.len,
			.parent_label = parent.label,
			.rank = kept == first + 1 ? ONLY_CHILD
				: i == first	  ? LAST_CHILD
						  : MIDDLE_CHILD,
		};
}

static void print_tree(struct printer *printer, uint32_t focus, bool callers)
{
	const struct callgraph *graph = printer->graph;
	struct pd_tree_node node;

	if (!graph->tsv)
		pd_buf_add_text(&printer->out,
				callers ? "\n  share  function, then its callers\n"
					: "\n  total     self  function, then its callees\n");
	printer->tree = pd_profile_tree(
		&graph->profile,
		(struct pd_selection){ .callers = callers, .event = PD_NO_ID, .focus = focus });
	node = pd_tree_root(&printer->tree);
	printer->whole = node.total;
	printer->top_depth = focus != PD_NO_ID;
	printer->margin.len = 0;
	for (queue_children(printer, node); printer->waiting.count; queue_children(printer, node)) {
		node = printer->waiting.items[--printer->waiting.count];
		if (graph->tsv)
			print_tsv_row(printer, &node);
		else
			print_line(printer, &node, printer->placings.items[printer->waiting.count]);
		pd_flush_if_full(&printer->out);
	}
	pd_tree_release(&printer->tree);
}

void print_trees(const struct callgraph *graph)
{
	struct printer printer = { .graph = graph };

	if (graph->tsv)
		pd_buf_add_text(&printer.out,
				"tree\tdepth\ttotal\ttotal_weight\tself\tweight\tobject\tfunction");
	else
		pd_buf_add_str(&printer.out, pd_buf_str(&graph->summary));
	pd_buf_add_char(&printer.out, '\n');
	if (!graph->tsv)
		pd_add_losses(&printer.out, "", &graph->profile.totals.losses, "\n");
	if (!graph->focus.count)
		print_tree(&printer, PD_NO_ID, graph->callers);
	for (size_t i = 0; i < graph->focus.count; i++) {
		print_tree(&printer, graph->focus.items[i], true);
		if (!graph->callers)
			print_tree(&printer, graph->focus.items[i], false);
	}
	pd_flush(&printer.out);
	free(printer.waiting.items);
	free(printer.placings.items);
	pd_buf_release(&printer.margin);
	pd_buf_release(&printer.name);
	pd_buf_release(&printer.out);
}
