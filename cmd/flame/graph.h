/* The profile, with what it takes to draw it. Once the entries are in order, a frame of the picture
 * is a run of neighbours whose stacks start alike (boxes.h). */
#ifndef PD_FLAME_GRAPH_H
#define PD_FLAME_GRAPH_H

#include "profile/tree.h"
#include "settings.h"

enum kind {
	KIND_USER,
	KIND_INLINED,
	KIND_JIT,
	KIND_KERNEL,
	KIND_UNNAMED,
	KIND_WAKER,
	KIND_SEPARATOR,
	KIND_COUNT
};

struct name {
	struct pd_str text; /* without its mark */
	enum kind kind;
};

struct graph {
	struct pd_profile profile;
	PD_VEC(uint32_t) order; /* the entries that have any width, from left to right */
	PD_VEC(pd_weight)
	firsts; /* by entry, if differential: its first count, the weight before */
	PD_VEC(struct name) names; /* in byte order, so that their ids compare as they do */
	uint32_t *name_by_frame;
	struct pd_arena spellings;

	pd_weight weight, before; /* of the first event */
	uint32_t first_event;
	bool differential;
	bool merged; /* some entry of a page is several samples */
	bool timed;  /* every entry is one sample, with its time */
};

/* Fills a zeroed graph, and returns the exit status. If there is nothing to draw, says why and
 * exits. */
int graph_read(struct graph *graph, char *const *paths, int count, const struct settings *settings);
/* Frames that read alike are one name, whichever object they are in. Fills names and name_by_frame.
 */
void graph_name_frames(struct graph *graph, bool with_objects);
/* Stacks that start alike become neighbours, and a stack comes after those that continue it.
 * ORDER_TIME leaves the order of the input. */
void graph_sort(struct graph *graph, enum order order, bool reverse);
void graph_release(struct graph *graph);

static inline pd_weight graph_before(const struct graph *graph, uint32_t entry)
{
	return graph->differential ? graph->firsts.items[entry] : 0;
}

/* The entry at a position of the order. Loops over it would wait for memory at every step, so this
 * also asks for what they will need next. */
static inline const struct pd_entry *graph_entry(const struct graph *graph, size_t at)
{
	const struct pd_entry *entries = graph->profile.entries.items;
	const struct pd_stack *stacks = graph->profile.stacks.stacks.items;
	const uint32_t *order = graph->order.items + at;

	if (at + 24 < graph->order.count) {
		struct pd_stack stack = stacks[entries[order[8]].stack];

		__builtin_prefetch(&entries[order[24]]);
		__builtin_prefetch(&entries[order[24]].stack);
		__builtin_prefetch(&stacks[entries[order[16]].stack]);
		__builtin_prefetch(stack.frames);
		__builtin_prefetch(stack.frames + stack.depth);
	}
	return &entries[*order];
}

/* What to call the weights of an event. */
static inline const char *graph_unit(const struct pd_text_event *event,
				     const struct settings *settings)
{
	return settings->count_name ?: event->unit ?: "weight";
}

#endif
