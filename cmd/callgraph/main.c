#include "cli/output.h"
#include "cmd/callgraph/callgraph.h"
#include "profile/options.h"

enum {
	CALLERS = PD_LONG_ONLY,
	FOCUS,
	MIN,
	DEPTH,
	NO_COMM,
	DOT,
	TSV
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Print the call tree of a profile, or its call graph for Graphviz.",
	.example = "pd-callgraph --focus malloc perf.data",
	.options =
		(const struct pd_option[]){
			{ CALLERS, "callers", NULL, "start from the sampled functions and go up" },
			{ FOCUS, "focus", "REGEX", "show one function's callers and callees" },
			{ MIN, "min", "PERCENT",
			  "leave out what weighs less (0.5; with --dot, 2)" },
			{ DEPTH, "depth", "N", "stop after N levels" },
			{ 'e', "event", "EVENT", "take this event (default: the first)" },
			PD_VIEW_OPTIONS,
			{ NO_COMM, "no-comm", NULL, "leave the command out of each stack" },
			{ DOT, "dot", NULL, "print a graph for Graphviz" },
			{ TSV, "tsv", NULL, "print tab-separated columns for scripts" },
			{ 0 },
		},
};

struct options {
	struct pd_input_options input;
	const char *focus;
	struct pd_pattern pattern;
	bool dot;
};

static void parse_options(int argc, char **argv, struct callgraph *graph, struct options *options)
{
	struct pd_error err;
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		graph->callers |= key == CALLERS;
		graph->tsv |= key == TSV;
		options->dot |= key == DOT;
		if (key == FOCUS)
			options->focus = optarg;
		else if (key == NO_COMM)
			graph->profile.commands = PD_NO_COMMANDS;
		else if (key == MIN)
			graph->min_percent = pd_option_percent(0, 100);
		else if (key == DEPTH)
			graph->max_depth = (uint32_t)pd_option_integer(1, INT32_MAX);
		else
			pd_view_option(key, &options->input, &graph->profile);
	}
	if (graph->min_percent < 0)
		graph->min_percent = options->dot ? 2 : 0.5;
	if (options->dot && graph->tsv)
		pd_usage_error("choose one of --dot and --tsv");
	if (options->focus &&
	    pd_pattern_compile(&options->pattern, options->focus, false, &err) < 0)
		pd_die("%s", err.text);
}

static int print(struct callgraph *graph, struct options *options)
{
	const struct pd_events *events = &graph->profile.totals.events;

	graph->weight = events->all.items[pd_events_first(events)].weight;
	pd_add_summary(&graph->summary, &events->all.items[pd_events_first(events)]);
	if (options->focus) {
		choose_focus(graph, options->focus, &options->pattern);
		if (!graph->focus.count) {
			pd_warn("no function matches '%s'; pd-top lists them", options->focus);
			return PD_EXIT_NO;
		}
	}
	if (options->dot)
		print_dot(graph);
	else
		print_trees(graph);
	return PD_EXIT_DONE;
}

int main(int argc, char **argv)
{
	struct callgraph graph = { .min_percent = -1,
				   .max_depth = INT32_MAX,
				   .profile.commands = PD_KNOWN_COMMANDS };
	struct options options = { .input = { .one_event = true, .sums_only = true } };
	int status, answer;

	parse_options(argc, argv, &graph, &options);
	status = pd_profile_read(&graph.profile, argv + optind, argc - optind, options.input);
	answer = graph.profile.entries.count ? print(&graph, &options) : PD_EXIT_DONE;
	if (options.focus)
		pd_pattern_release(&options.pattern);
	pd_profile_release(&graph.profile);
	pd_buf_release(&graph.summary);
	free(graph.focus.items);
	return status ?: answer;
}
