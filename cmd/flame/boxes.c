#include "boxes.h"

/* Frames that began at one entry and have not ended yet: a part of its stack. */
struct open_frames {
	pd_weight weight_left, before_left; /* the sums of the earlier entries */
	pd_weight self, self_before;	    /* of the deepest */
	uint32_t first_entry;
	uint32_t shallowest, deepest;
};

struct sweep {
	const struct graph *graph;
	struct pd_labels labels;
	pd_weight min_width;
	pd_weight weight, before; /* the sums of the entries passed */
	PD_VEC(struct open_frames) open;
	struct boxes boxes;
};

static void add_boxes(struct sweep *sweep, const struct open_frames *frames, uint32_t shallowest)
{
	const struct graph *graph = sweep->graph;
	struct pd_stack stack =
		pd_entry_stack(&graph->profile, graph->order.items[frames->first_entry]);
	struct box box = {
		.start = frames->weight_left + frames->before_left,
		.weight = sweep->weight - frames->weight_left,
		.before = sweep->before - frames->before_left,
		.first_entry = frames->first_entry,
	};

	if (box.weight + box.before < sweep->min_width)
		return;
	for (box.depth = shallowest; box.depth <= frames->deepest; box.depth++) {
		box.name = pd_label_at(sweep->labels, stack, box.depth - 1);
		if (sweep->labels.from_leaves) {
			box.self = box.depth == 1 ? box.weight : 0;
			box.self_before = box.depth == 1 ? box.before : 0;
		} else if (box.depth == frames->deepest) {
			box.self = frames->self;
			box.self_before = frames->self_before;
		}
		pd_vec_push(&sweep->boxes.all, box);
	}
	sweep->boxes.deepest = PD_MAX(sweep->boxes.deepest, frames->deepest);
}

static void close_deeper_than(struct sweep *sweep, uint32_t depth)
{
	while (sweep->open.count) {
		struct open_frames *top = &sweep->open.items[sweep->open.count - 1];

		if (top->deepest <= depth)
			return;
		add_boxes(sweep, top, PD_MAX(top->shallowest, depth + 1));
		top->deepest = depth;
		top->self = top->self_before = 0;
		if (top->shallowest > depth)
			sweep->open.count--;
	}
}

struct boxes boxes_find(const struct graph *graph, bool reverse, pd_weight min_width)
{
	struct sweep sweep = { graph, { graph->name_by_frame, reverse }, .min_width = min_width };
	struct pd_stack previous = { 0 };

	pd_vec_push(
		&sweep.boxes.all,
		(struct box){ .weight = graph->weight, .before = graph->before, .name = PD_NO_ID });
	for (uint32_t i = 0; i < graph->order.count; i++) {
		pd_weight weight = graph_entry(graph, i)->weight;
		pd_weight before = graph_before(graph, graph->order.items[i]);
		struct pd_stack stack = pd_entry_stack(&graph->profile, graph->order.items[i]);
		uint32_t shared = pd_labels_shared(sweep.labels, previous, stack);
		struct open_frames *top;

		close_deeper_than(&sweep, shared);
		if (stack.depth > shared || !sweep.open.count)
			pd_vec_push(&sweep.open, (struct open_frames){ .weight_left = sweep.weight,
								       .before_left = sweep.before,
								       .first_entry = i,
								       .shallowest = shared + 1,
								       .deepest = stack.depth });
		top = &sweep.open.items[sweep.open.count - 1];
		top->self += weight;
		top->self_before += before;
		sweep.weight += weight;
		sweep.before += before;
		previous = stack;
	}
	close_deeper_than(&sweep, 0);
	free(sweep.open.items);
	return sweep.boxes;
}
