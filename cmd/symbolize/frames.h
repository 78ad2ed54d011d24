/* The distinct frames and stacks of a stream. Each address is named once, and each stack is taken
 * apart once, until the table is emptied. */
#ifndef SYMBOLIZE_FRAMES_H
#define SYMBOLIZE_FRAMES_H

#include "base/table.h"
#include "elf/build_id.h"
#include "kernel.h"

enum object_kind {
	IN_FILE,
	IN_KERNEL,
	IN_BPF,
	IN_JIT,
	IN_OTHER_MACHINE,
	NOWHERE
};

struct object {
	struct pd_str raw;     /* "PATH@BUILDID" */
	struct pd_str escaped; /* "PATH" */
	const char *path;
	struct pd_build_id id;
	enum object_kind kind;
	enum kernel_base base;
	struct pd_map frames; /* by offset */
};

struct frame {
	/* What to write for it, with a semicolon after. The table fills this only for a frame that
	 * was named already; it is empty until someone has looked the address up. */
	struct pd_str text;
	struct gap *gap;       /* NULL if it has a name */
	struct object *object; /* NULL if it was named already */
	uint64_t offset;
};

struct stack {
	struct pd_str ip; /* "\tip=" and the raw leaf, or empty if the leaf is not raw */
	bool truncated;	  /* the frames then leave [truncated] out */
	uint32_t depth;
	struct frame *frames[];
};

/* All zeroes is empty. */
struct frames {
	struct pd_strings object_keys;
	PD_VEC(struct object *) objects;
	struct pd_strings named_texts;
	PD_VEC(struct frame *) named;
	struct pd_arena frame_arena;
	size_t frame_bytes;

	struct pd_digests stack_ids;
	PD_VEC(struct stack *) stacks;
	struct pd_arena stack_arena;
	size_t stack_bytes;

	PD_VEC(struct frame *) path;
	struct pd_buf scratch;
};

/* The result lives until the next call, as the table empties itself when it grows too large. */
const struct stack *frames_of_stack(struct frames *table, struct pd_str stack,
				    enum kernel_base base);

/* Give the frame a copy of the text. */
void frames_set_text(struct frames *table, struct frame *frame, struct pd_str text);

/* Forget everything, so that all addresses are looked up again. */
void frames_empty(struct frames *table);

#endif
