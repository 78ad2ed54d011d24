/* Takes stacks apart, frame by frame. Most of a stack repeats the one before it, in sorted text and
 * in time order alike, so splitting starts where the two differ. */
#ifndef PD_TEXT_SPLITTER_H
#define PD_TEXT_SPLITTER_H

#include "base/buf.h"

/* All zeroes is a splitter with no stack before it. */
struct pd_splitter {
	struct pd_buf text;
	PD_VEC(size_t) frame_ends; /* after each semicolon that has been passed */
	struct pd_str rest;
	int kind;
};

/* Returns how many frames at the root are the last stack's, and are passed over. Stacks of
 * different kinds share none. */
size_t pd_splitter_begin(struct pd_splitter *splitter, struct pd_str stack, int kind);

/* The frame lives until the next stack begins. */
static inline bool pd_splitter_next(struct pd_splitter *splitter, struct pd_str *frame)
{
	if (!pd_str_split(&splitter->rest, ';', frame))
		return false;
	if (splitter->rest.ptr)
		pd_vec_push(&splitter->frame_ends,
			    (size_t)(splitter->rest.ptr - splitter->text.ptr));
	return true;
}

void pd_splitter_release(struct pd_splitter *splitter);

#endif
