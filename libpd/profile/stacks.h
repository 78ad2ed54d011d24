/* The distinct stacks and frames of an input, as small numbers. Each stack text is taken apart
 * once, however many samples have it, and all three formats come out alike. */
#ifndef PD_PROFILE_STACKS_H
#define PD_PROFILE_STACKS_H

#include "base/table.h"
#include "text/frame.h"
#include "text/sample.h"
#include "text/splitter.h"

/* The strings are plain bytes, with no escapes, and end in a NUL. Pass them through
 * base/display.h before showing them. */
struct pd_frame {
	struct pd_str object;	/* the file's last name, or "[kernel]"; empty in folded text */
	struct pd_str function; /* for a raw frame, the object in brackets */
	struct pd_str source;	/* "file:line", or empty */
	enum pd_mark mark;
	bool unnamed; /* it was raw */
};

struct pd_stack {
	const uint32_t *frames; /* ids, root first; they never move */
	uint32_t depth;
};

/* All zeroes is empty. Ids count from 0 in the order first seen. Equal frames share an id; equal
 * stacks nearly always do (not when they differ in the offsets of raw frames). */
struct pd_stacks {
	PD_VEC(struct pd_stack) stacks;
	PD_VEC(struct pd_frame) frames;
	bool raw_offsets; /* set this first to tell raw frames apart: "[libc.so.6 <98d41>]" */

	struct pd_digests stack_ids, spelling_ids;
	PD_VEC(uint32_t) frame_by_spelling;
	struct pd_strings frame_keys;
	struct pd_arena arena;
	struct pd_buf key;
	PD_VEC(uint32_t) path;
	struct pd_splitter splitter;
};

/* The id of the sample's stack; a new one gets the old stacks.count. The command is no part of it,
 * except in folded text. */
uint32_t pd_stacks_add(struct pd_stacks *table, const struct pd_sample *sample);

/* The id of the frame that stands for a command at the root of a stack, named as in folded text. */
uint32_t pd_stacks_add_comm(struct pd_stacks *table, struct pd_str escaped_comm);

void pd_stacks_release(struct pd_stacks *table);

/* Append a name as folded text spells it: ';' becomes ':', and a line end a space. */
void pd_add_folded_name(struct pd_buf *out, struct pd_str name);

#endif
