/* The call graph, in Graphviz's language. */
#include <math.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/callgraph/graph.h"
#include "term/width.h"

enum {
	MAX_NAME_WIDTH = 60, /* columns */
	MAX_TITLE_WIDTH = 200,
	MAX_LABEL_BYTES = 1000 /* Graphviz refuses long strings, and marks take no columns */
};

/* Text inside quotes, where Graphviz reads backslashes and HTML's entities. */
static void add_label_line(struct pd_buf *out, struct pd_str text, size_t columns)
{
	struct pd_buf printable = { 0 };
	struct pd_str shown;

	pd_add_printable(&printable,
			 (struct pd_str){ text.ptr, PD_MIN(text.len, MAX_LABEL_BYTES) });
	shown = pd_take_columns(pd_buf_str(&printable), &columns);
	for (size_t i = 0; i < shown.len; i++) {
		if (shown.ptr[i] == '"' || shown.ptr[i] == '\\')
			pd_buf_add_char(out, '\\');
		pd_buf_add_char(out, shown.ptr[i]);
		if (shown.ptr[i] == '&')
			pd_buf_add_text(out, "amp;");
	}
	pd_buf_add_text(out, shown.len < printable.len ? "…\\n" : "\\n");
	pd_buf_release(&printable);
}

/* From pale yellow to red. The root spreads out the small shares, which most functions have. */
static void add_heat(struct pd_buf *out, const char *attribute, double share, double brightness)
{
	double heat = sqrt(share);

	pd_buf_printf(out, " %s=\"%.3f %.3f %.3f\"", attribute, 0.15 * (1 - heat),
		      0.12 + 0.48 * heat, brightness);
}

static void add_node(struct pd_buf *out, const struct callgraph *source,
		     const struct call_graph *graph, uint32_t id)
{
	const struct pd_frame *function = &source->profile.functions.items[id];
	struct pd_tally_row sums = pd_tally_get(&graph->tally, id);
	double self = pd_weight_percent(sums.self, graph->tally.weight) / 100;
	struct pd_buf name = { 0 };

	pd_buf_printf(out, "\tn%u [label=\"", id);
	pd_add_function_name(&name, function);
	add_label_line(out, pd_buf_str(&name), MAX_NAME_WIDTH);
	if (function->object.len && pd_frame_has_name(function))
		add_label_line(out, function->object, MAX_NAME_WIDTH);
	pd_buf_printf(out, "%.2f%%", pd_weight_percent(sums.total, source->weight));
	if (sums.self)
		pd_buf_printf(out, " (self %.2f%%)", pd_weight_percent(sums.self, source->weight));
	pd_buf_printf(out, "\" fontsize=%.0f", 10 + 14 * sqrt(self));
	add_heat(out, "fillcolor", pd_weight_percent(sums.total, graph->tally.weight) / 100, 1);
	pd_buf_add_text(out, graph->vertices.items[id].in_focus ? " penwidth=4];\n" : "];\n");
	pd_buf_release(&name);
}

static void add_edge(struct pd_buf *out, const struct callgraph *source,
		     const struct call_graph *graph, const struct call *call)
{
	double share = pd_weight_percent(call->weight, graph->tally.weight) / 100;

	pd_buf_printf(out, "\tn%u -> n%u [label=\" %.2f%%\" penwidth=%.1f weight=%.0f",
		      call->caller, call->callee, pd_weight_percent(call->weight, source->weight),
		      1 + 4 * share, 1 + 20 * share);
	add_heat(out, "color", share, 0.7);
	pd_buf_add_text(out, call->indirect ? " style=dashed];\n" : "];\n");
}

void print_dot(const struct callgraph *source)
{
	struct pd_buf out = { 0 };
	struct call_graph graph;

	call_graph_build(&graph, source);
	pd_buf_add_text(&out, "digraph calls {\n\tgraph [label=\"");
	add_label_line(&out, pd_buf_str(&source->summary), MAX_TITLE_WIDTH);
	pd_add_losses(&out, "", &source->profile.totals.losses, "\\n");
	pd_buf_add_text(
		&out,
		"\" labelloc=t fontname=Helvetica ranksep=0.25];\n"
		"\tnode [shape=box style=\"filled,rounded\" color=gray40 fontname=Helvetica];\n"
		"\tedge [fontname=Helvetica fontsize=10];\n");
	for (uint32_t id = 0; id < graph.vertices.count; id++) {
		if (graph.vertices.items[id].shown)
			add_node(&out, source, &graph, id);
		pd_flush_if_full(&out);
	}
	for (size_t i = 0; i < graph.calls.count; i++) {
		if (graph.calls.items[i].shown)
			add_edge(&out, source, &graph, &graph.calls.items[i]);
		pd_flush_if_full(&out);
	}
	pd_buf_add_text(&out, "}\n");
	pd_flush(&out);
	pd_buf_release(&out);
	call_graph_release(&graph);
}
