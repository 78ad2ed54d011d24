#include "graph.h"

#include "cli/output.h"
#include "detection.h"

enum {
	MAX_ENTRIES = 1 << 24
};

/* Returns the id of its entry. */
static uint32_t add_sample(struct graph *graph, const struct settings *settings,
			   struct pd_sample sample)
{
	uint32_t id;

	if (graph->differential)
		sample.stack = sample.stack_before_counts;
	graph->profile.each_sample = settings->order == ORDER_TIME ||
				     (settings->html && sample.format != PD_FORMAT_FOLDED);
	id = pd_profile_add(&graph->profile, &sample, 0);
	graph->merged |= settings->html && sample.count > 1;
	if (id == MAX_ENTRIES)
		pd_die("more than %d samples or stacks to keep apart; sum them with pd-fold or choose some with pd-grep",
		       MAX_ENTRIES);
	if (graph->differential)
		*pd_vec_at(&graph->firsts, id) += sample.first_count;
	return id;
}

/* Start over, with the first count of each line as the end of its last name. */
static void reread_with_one_count(struct graph *graph, const struct settings *settings,
				  const struct detection *detection)
{
	struct pd_buf text = { 0 };

	graph->differential = false;
	for (size_t id = 0; id < graph->profile.entries.count; id++)
		graph->profile.entries.items[id].weight = 0;
	for (size_t i = 0; i < detection->lines.count; i++)
		add_sample(graph, settings, detection_recall(detection, i, &graph->profile, &text));
	pd_buf_release(&text);
}

static void take(struct graph *graph, const struct settings *settings, struct detection *detection,
		 const struct pd_sample *sample, const char *file)
{
	uint32_t entry;

	if (settings->diff == DIFF_ALWAYS && sample->format != PD_FORMAT_FOLDED)
		pd_die("%s: --diff needs folded stacks with two counts; make them with pd-diff --folded",
		       file);
	if (settings->diff == DIFF_ALWAYS && !sample->two_counts) {
		pd_warn("%s:%zu: --diff needs two counts; the line is left out", file,
			sample->line);
		graph->profile.totals.losses.damaged = true;
		return;
	}
	if (settings->diff == DIFF_DETECT)
		detection_count(detection, sample, file);
	if (graph->differential && !sample->two_counts)
		reread_with_one_count(graph, settings, detection);
	entry = add_sample(graph, settings, *sample);
	if (graph->differential && settings->diff == DIFF_DETECT)
		detection_remember(detection, sample, entry);
}

static void add_up(struct graph *graph)
{
	graph->first_event = pd_events_first(&graph->profile.totals.events);
	for (uint32_t id = 0; id < graph->profile.entries.count; id++) {
		const struct pd_entry *entry = &graph->profile.entries.items[id];

		graph->weight += entry->event == graph->first_event ? entry->weight : 0;
		graph->before += graph_before(graph, id);
		graph->timed &= entry->time != PD_NO_TIME;
		if (entry->weight || graph_before(graph, id))
			pd_vec_push(&graph->order, id);
	}
	if (graph->before > PD_WEIGHT_MAX)
		pd_die("the first counts add up to more than 2^64 - 1; scale them down");
	if (!graph->order.count)
		pd_die("every weight is 0, so there is nothing to draw");
}

int graph_read(struct graph *graph, char *const *paths, int count, const struct settings *settings)
{
	struct pd_input_options options = settings->input;
	struct pd_input *input;
	struct detection detection = { 0 };
	struct pd_sample sample;
	int status;

	options.one_event = !settings->html || options.event;
	options.sums_only = !settings->html && settings->order != ORDER_TIME;
	options.accept_two_counts = true;
	input = pd_input_open(paths, count, &options, &graph->profile.totals);
	graph->timed = graph->profile.by_thread = settings->html;
	graph->differential = settings->diff != DIFF_NEVER;
	while (pd_input_next(input, &sample))
		take(graph, settings, &detection, &sample, pd_input_name(input));
	status = pd_input_close(input);
	if (!graph->profile.entries.count)
		exit(PD_EXIT_TROUBLE); /* the cause has been reported */
	detection_report(&detection);
	detection_release(&detection);
	add_up(graph);
	graph_name_frames(graph, settings->objects);
	return status;
}

void graph_sort(struct graph *graph, enum order order, bool reverse)
{
	struct pd_tree tree = { { graph->name_by_frame, reverse },
				.order = order == ORDER_WEIGHT ? PD_BY_WEIGHT : PD_BY_LABEL };

	if (order == ORDER_TIME)
		return;
	/* A differential frame is as wide as both of its weights, so that neither side can vanish.
	 */
	for (size_t i = 0; i < graph->order.count; i++) {
		uint32_t id = graph->order.items[i];

		pd_tree_add(&tree, pd_entry_stack(&graph->profile, id),
			    graph->profile.entries.items[id].weight + graph_before(graph, id), id);
	}
	pd_tree_sort(&tree);
	for (size_t i = 0; i < graph->order.count; i++)
		graph->order.items[i] = pd_tree_path_at(&tree, i)->id;
	pd_tree_release(&tree);
}

void graph_release(struct graph *graph)
{
	free(graph->order.items);
	free(graph->firsts.items);
	free(graph->names.items);
	free(graph->name_by_frame);
	pd_arena_release(&graph->spellings);
	pd_profile_release(&graph->profile);
}
