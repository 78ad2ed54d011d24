/* The one parser of stacks. It numbers the distinct stacks and frames of an input, and takes each
 * stack's text apart once, however many samples have it. All three formats come out alike. */
#ifndef PD_PROFILE_STACKS_H
#define PD_PROFILE_STACKS_H

#include "base/table.h"
#include "text/frame.h"
#include "text/sample.h"
#include "text/splitter.h"

enum {
	PD_MAX_KEPT_FRAME_BYTES = 56 << 20
};

/* The strings are plain bytes, with no escapes, and end in a NUL. Pass them through
 * base/display.h before showing them. */
struct pd_frame {
	struct pd_str object;	/* the file's last name, "[kernel]", or empty */
	struct pd_str function; /* for a raw frame, the object in brackets */
	struct pd_str source;	/* "file:line", or empty */
	enum pd_mark mark;
	bool raw;    /* it was an address */
	bool folded; /* it came from folded text, and is written back with the object it had */
};

struct pd_stack {
	const uint32_t *frames; /* ids, root first; they never move */
	uint32_t depth;
};

/* A frame's text, on its way to an id. */
struct pd_spelling {
	struct pd_str text;
	struct pd_digest digest;
	enum pd_spelling_kind {
		PD_NAMED_TEXT,
		PD_FOLDED_TEXT,
		PD_RAW_TEXT
	} kind;
};

/* All zeroes is empty. Ids count from 0 in the order first seen. Equal frames share an id. Equal
 * stacks mostly do, but may have a few: in folded text two, or one for each set of raw offsets. */
struct pd_stacks {
	PD_VEC(struct pd_stack) stacks;
	PD_VEC(struct pd_frame) frames;
	bool raw_offsets; /* set this first to tell raw frames apart: "[libc.so.6 <98d41>]" */
	bool no_inline;	  /* set this first to leave inlined frames out */
	size_t stack_bytes, frame_bytes; /* about how much memory the table takes */

	struct pd_digests stack_ids;
	uint32_t unhashed; /* the first stacks, which are not in that table */
	struct pd_strings commands, frame_keys;
	struct pd_digests spelling_ids;
	PD_VEC(uint32_t) frame_by_spelling;
	PD_VEC(struct pd_spelling) unresolved;
	struct pd_arena arena;
	struct pd_buf key;
	PD_VEC(uint32_t) path; /* the frames of the last stack that was taken apart */
	struct pd_splitter splitter;
};

/* The id of the sample's stack; a new one gets the old stacks.count. With with_command, the command
 * becomes its first frame, named as in folded text. A folded stack has its command already. */
uint32_t pd_stacks_add(struct pd_stacks *table, const struct pd_sample *sample, bool with_command);

/* A filter keeps stacks only to save parsing them again, and forgets them when this holds. */
static inline bool pd_stacks_are_large(const struct pd_stacks *table)
{
	return table->stack_bytes > 8 << 20 || table->frame_bytes > PD_MAX_KEPT_FRAME_BYTES;
}

/* Frames are far fewer and cost more to parse, so they stay unless they are very many too. Returns
 * whether they went. */
bool pd_stacks_forget(struct pd_stacks *table);

/* The options stay. */
void pd_stacks_release(struct pd_stacks *table);

/* False for what stands in for a name: "[libc.so.6]", "[unknown]", "[truncated]", "[gap]". */
bool pd_frame_has_name(const struct pd_frame *frame);
/* Whether it is [truncated] or [gap], which mark frames that are missing and are no functions. */
bool pd_frame_is_missing(const struct pd_frame *frame);
/* Append [object`]function[`file:line], without the mark. */
void pd_add_frame_text(struct pd_buf *out, const struct pd_frame *frame, bool with_object);
/* The file of the frame's "file:line". *line is 0 if there is none. */
struct pd_str pd_frame_file(const struct pd_frame *frame, uint64_t *line);

#endif
