/* The input, read whole. Once the entries are in order (order.h), a frame
 * of the graph is a run of neighbours whose stacks start alike (boxes.h). */
#ifndef PD_FLAME_PROFILE_H
#define PD_FLAME_PROFILE_H

#include "profile/stacks.h"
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

/* The ids are those of profile.table's frames. */
struct stack {
	const uint32_t *frames;
	uint32_t frame_count;
	uint32_t command; /* goes before the frames; PD_NO_ID in folded text */
};

/* One sample where time or order matters, else the sum of all that have one stack. */
struct entry {
	pd_weight weight;
	pd_weight before; /* 0 unless the profile is differential */
	uint64_t time;
	uint32_t stack;
	uint32_t track;
};

/* The samples of one event in one thread. */
struct track {
	uint32_t thread, event;
};

struct event {
	const char *name; /* NULL if the input names none */
	const char *unit; /* what to call its weights */
	uint64_t samples; /* 0 for folded text, which does not tell */
};

struct profile {
	PD_VEC(struct entry) entries; /* none is weightless */
	PD_VEC(struct stack) stacks;
	PD_VEC(struct name) names; /* in byte order, so that their ids compare as they do */
	uint32_t *name_of_frame;
	struct pd_stacks table;
	struct pd_arena spellings; /* of the names and events that the table does not hold */

	PD_VEC(struct event) events;
	uint32_t first_event;	     /* the one to show */
	PD_VEC(struct track) tracks; /* for HTML only, as are the threads */
	struct pd_strings threads;

	pd_weight weight, before; /* of the first event */
	bool differential;
	bool timed;	 /* every entry is one sample, with its time */
	bool incomplete; /* some input was skipped, and that was reported */
};

/* Fills a zeroed profile. If there is nothing to draw, says why and exits. */
void profile_read(struct profile *profile, char *const *paths, int count,
		  const struct settings *settings);
void profile_release(struct profile *profile);

/* A differential frame is as wide as both of its weights, so that neither side can vanish. */
static inline pd_weight entry_width(const struct entry *entry)
{
	return entry->weight + entry->before;
}

static inline uint32_t stack_depth(const struct stack *stack)
{
	return stack->frame_count + (stack->command != PD_NO_ID);
}

/* Level 0 is the outermost frame, or in reverse the leaf. */
static inline uint32_t stack_name(const struct profile *profile, const struct stack *stack,
				  uint32_t level, bool reverse)
{
	if (reverse)
		level = stack_depth(stack) - 1 - level;
	if (stack->command == PD_NO_ID)
		return profile->name_of_frame[stack->frames[level]];
	return profile->name_of_frame[level ? stack->frames[level - 1] : stack->command];
}

/* How many levels two stacks have in common. */
static inline uint32_t stacks_shared(const struct profile *profile, const struct stack *a,
				     const struct stack *b, bool reverse)
{
	uint32_t level = 0, limit = PD_MIN(stack_depth(a), stack_depth(b));

	/* Equal frames have equal names, and are quicker to compare. */
	if (!reverse && a->command == PD_NO_ID && b->command == PD_NO_ID)
		while (level < limit && a->frames[level] == b->frames[level])
			level++;
	while (level < limit &&
	       stack_name(profile, a, level, reverse) == stack_name(profile, b, level, reverse))
		level++;
	return level;
}

#endif
