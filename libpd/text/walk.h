/* Takes stacks apart, frame by frame. Most of a stack repeats the one before it, in sorted text and
 * in time order alike, so the walk starts where the two differ. */
#ifndef PD_TEXT_WALK_H
#define PD_TEXT_WALK_H

#include "base/buf.h"

/* All zeroes is a walk with no stack before it. */
struct pd_stack_walk {
	struct pd_buf text;
	PD_VEC(size_t) frame_ends; /* after each semicolon that has been passed */
	struct pd_str rest;
	int kind;
};

/* Returns how many frames at the root are the last stack's, and are passed over. Stacks of
 * different kinds share none. */
size_t pd_walk_begin(struct pd_stack_walk *walk, struct pd_str stack, int kind);

/* The frame lives until the next stack begins. */
static inline bool pd_walk_next(struct pd_stack_walk *walk, struct pd_str *frame)
{
	if (!pd_str_split(&walk->rest, ';', frame))
		return false;
	if (walk->rest.ptr)
		pd_vec_push(&walk->frame_ends, (size_t)(walk->rest.ptr - walk->text.ptr));
	return true;
}

void pd_walk_release(struct pd_stack_walk *walk);

#endif
