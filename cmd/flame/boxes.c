#include "boxes.h"

/* Frames that began at one entry and have not ended yet: a part of its stack. */
struct open_frames {
	pd_weight weight_left, before_left; /* the sums of the earlier entries */
	pd_weight self, self_before;	    /* of the deepest */
	uint32_t first_entry;
	uint32_t shallowest, deepest;
};

struct sweep {
	const struct profile *profile;
	bool reverse;
	pd_weight min_width;
	pd_weight weight, before; /* the sums of the entries passed */
	PD_VEC(struct open_frames) open;
	struct boxes boxes;
};

static void add_boxes(struct sweep *sweep, const struct open_frames *frames, uint32_t shallowest)
{
	const struct profile *profile = sweep->profile;
	const struct entry *entry = &profile->entries.items[frames->first_entry];
	struct box box = {
		.start = frames->weight_left + frames->before_left,
		.weight = sweep->weight - frames->weight_left,
		.before = sweep->before - frames->before_left,
		.first_entry = frames->first_entry,
	};

	if (box.weight + box.before < sweep->min_width)
		return;
	for (box.depth = shallowest; box.depth <= frames->deepest; box.depth++) {
		box.name = stack_name(profile, &profile->stacks.items[entry->stack], box.depth - 1,
				      sweep->reverse);
		if (sweep->reverse) {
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

struct boxes boxes_find(const struct profile *profile, bool reverse, pd_weight min_width)
{
	struct sweep sweep = { profile, reverse, .min_width = min_width };
	const struct stack *previous = NULL;

	pd_vec_push(&sweep.boxes.all, (struct box){ .weight = profile->weight,
						    .before = profile->before,
						    .name = PD_NO_ID });
	for (uint32_t i = 0; i < profile->entries.count; i++) {
		const struct entry *entry = &profile->entries.items[i];
		const struct stack *stack = &profile->stacks.items[entry->stack];
		uint32_t shared = previous ? stacks_shared(profile, previous, stack, reverse) : 0;
		struct open_frames *top;

		close_deeper_than(&sweep, shared);
		if (stack_depth(stack) > shared || !sweep.open.count)
			pd_vec_push(&sweep.open,
				    (struct open_frames){ .weight_left = sweep.weight,
							  .before_left = sweep.before,
							  .first_entry = i,
							  .shallowest = shared + 1,
							  .deepest = stack_depth(stack) });
		top = &sweep.open.items[sweep.open.count - 1];
		top->self += entry->weight;
		top->self_before += entry->before;
		sweep.weight += entry->weight;
		sweep.before += entry->before;
		previous = stack;
	}
	close_deeper_than(&sweep, 0);
	free(sweep.open.items);
	return sweep.boxes;
}
