/* Which functions --focus means. */
#include "cli/output.h"
#include "cmd/callgraph/callgraph.h"
#include "profile/tally.h"

enum {
	MAX_IN_FOCUS = 10
};

static int compare_totals(const void *left, const void *right, void *tally)
{
	uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
	pd_weight a = pd_tally_get(tally, first).total, b = pd_tally_get(tally, second).total;

	return a != b ? (a < b ? 1 : -1) : (first > second) - (first < second);
}

static void sort_focus(struct callgraph *graph)
{
	const struct pd_profile *profile = &graph->profile;
	struct pd_tally tally = { 0 };

	for (size_t i = 0; i < profile->entries.count; i++)
		pd_tally_add(&tally, pd_entry_stack(profile, i), profile->function_by_frame.items,
			     profile->entries.items[i].weight, 0);
	qsort_r(graph->focus.items, graph->focus.count, sizeof(uint32_t), compare_totals, &tally);
	free(tally.rows.items);
}

/* Frames are tried, not functions, because the pattern may name a source line or a mark. */
static void add_matches(struct callgraph *graph, struct pd_pattern *pattern)
{
	const struct pd_profile *profile = &graph->profile;
	bool *taken = pd_alloc(profile->functions.count, sizeof(*taken));

	for (size_t i = 0; i < profile->stacks.frames.count; i++) {
		uint32_t function = profile->function_by_frame.items[i];

		if (taken[function] ||
		    !pd_pattern_matches(pattern, &profile->stacks.frames.items[i]))
			continue;
		taken[function] = true;
		pd_vec_push(&graph->focus, function);
	}
	free(taken);
}

void choose_focus(struct callgraph *graph, const char *text, struct pd_pattern *pattern)
{
	for (uint32_t id = 0; id < graph->profile.functions.count; id++)
		if (pd_str_is(graph->profile.functions.items[id].function, text))
			pd_vec_push(&graph->focus, id);
	if (!graph->focus.count)
		add_matches(graph, pattern);
	if (graph->focus.count > 1)
		sort_focus(graph);
	if (graph->focus.count > MAX_IN_FOCUS) {
		pd_warn("%zu functions match '%s'; these are the heaviest %d", graph->focus.count,
			text, MAX_IN_FOCUS);
		graph->focus.count = MAX_IN_FOCUS;
	}
}
