#include "cmd/callgraph/graph.h"

struct builder {
	struct call_graph *graph;
	const struct callgraph *source;
	struct pd_strings call_ids;

	/* The stack at hand, as functions, and the part of it that --depth leaves. */
	PD_VEC(uint32_t) path;
	size_t first, end;
};

/* Make an entry the stack at hand. False if it is out of focus. */
static bool load(struct builder *builder, size_t entry)
{
	const struct callgraph *source = builder->source;
	const uint32_t *function_by_frame = source->profile.function_by_frame.items;
	struct pd_stack path = pd_entry_stack(&source->profile, entry);
	size_t most = source->max_depth, count, at = 0;

	builder->path.count = 0;
	for (uint32_t i = 0; i < path.depth; i++)
		pd_vec_push(&builder->path, function_by_frame[path.frames[i]]);
	count = builder->path.count;
	if (!source->focus.count) {
		builder->first = source->callers ? count - PD_MIN(most, count) : 0;
		builder->end = PD_MIN(builder->first + most, count);
		return true;
	}
	while (at < count && !builder->graph->vertices.items[builder->path.items[at]].in_focus)
		at++;
	builder->first = at - PD_MIN(most, at);
	builder->end = PD_MIN(at + 1 + (source->callers ? 0 : most), count);
	return at < count;
}

static bool is_heavy(const struct builder *builder, pd_weight weight)
{
	return pd_weight_percent(weight, builder->graph->tally.weight) >=
	       builder->source->min_percent;
}

static void choose_functions(struct builder *builder)
{
	const struct pd_profile *profile = &builder->source->profile;
	struct call_graph *graph = builder->graph;

	for (size_t i = 0; i < profile->entries.count; i++) {
		if (!load(builder, i))
			continue;
		pd_tally_add(
			&graph->tally,
			(struct pd_stack){ builder->path.items, (uint32_t)builder->path.count },
			NULL, profile->entries.items[i].weight, 0);
		for (size_t at = builder->first; at < builder->end; at++)
			graph->vertices.items[builder->path.items[at]].within_depth = true;
	}
	for (uint32_t i = 0; i < graph->vertices.count; i++)
		graph->vertices.items[i].shown =
			graph->vertices.items[i].within_depth &&
			is_heavy(builder, pd_tally_get(&graph->tally, i).total);
}

static struct call *find_call(struct builder *builder, uint32_t caller, uint32_t callee,
			      bool indirect)
{
	uint32_t key[] = { caller, callee, indirect };
	uint32_t id = pd_strings_add(&builder->call_ids, PD_BYTES(key));

	if (id == builder->graph->calls.count)
		pd_vec_push(
			&builder->graph->calls,
			(struct call){ .caller = caller, .callee = callee, .indirect = indirect });
	return &builder->graph->calls.items[id];
}

static void count_calls(struct builder *builder, uint32_t entry, pd_weight weight)
{
	const uint32_t *path = builder->path.items;
	size_t caller = SIZE_MAX;

	for (size_t at = builder->first; at < builder->end; at++) {
		if (!builder->graph->vertices.items[path[at]].shown) {
			/* Who called what follows a [truncated] or a [gap] is not known. */
			if (pd_frame_is_missing(
				    &builder->source->profile.functions.items[path[at]]))
				caller = SIZE_MAX;
			continue;
		}
		if (caller != SIZE_MAX) {
			struct call *call =
				find_call(builder, path[caller], path[at], at > caller + 1);

			if (call->last_entry != entry + 1)
				call->weight += weight;
			call->last_entry = entry + 1;
		}
		caller = at;
	}
}

/* A function keeps its heaviest caller even if that call is light, so that none floats free. */
static void choose_calls(struct builder *builder)
{
	struct call_graph *graph = builder->graph;
	struct call *calls = graph->calls.items;

	for (uint32_t i = 0; i < graph->calls.count; i++) {
		uint32_t *heaviest = &graph->vertices.items[calls[i].callee].heaviest_call;

		if (calls[i].caller != calls[i].callee &&
		    (!*heaviest || calls[i].weight > calls[*heaviest - 1].weight))
			*heaviest = i + 1;
	}
	for (uint32_t i = 0; i < graph->calls.count; i++)
		calls[i].shown = is_heavy(builder, calls[i].weight) ||
				 graph->vertices.items[calls[i].callee].heaviest_call == i + 1;
}

void call_graph_build(struct call_graph *graph, const struct callgraph *source)
{
	const struct pd_profile *profile = &source->profile;
	struct builder builder = { .graph = graph, .source = source };

	*graph = (struct call_graph){ .vertices.count = profile->functions.count };
	graph->vertices.items = pd_alloc(graph->vertices.count, sizeof(struct vertex));
	for (size_t i = 0; i < source->focus.count; i++)
		graph->vertices.items[source->focus.items[i]].in_focus = true;
	choose_functions(&builder);
	for (uint32_t i = 0; i < profile->entries.count; i++)
		if (load(&builder, i))
			count_calls(&builder, i, profile->entries.items[i].weight);
	choose_calls(&builder);
	pd_strings_release(&builder.call_ids);
	free(builder.path.items);
}

void call_graph_release(struct call_graph *graph)
{
	free(graph->tally.rows.items);
	free(graph->vertices.items);
	free(graph->calls.items);
}
