/* The distinct frames and stacks of a stream. Each address is named once, and each stack is taken
 * apart once, until the table is trimmed. */
#ifndef PD_SYMBOLS_STACK_CACHE_H
#define PD_SYMBOLS_STACK_CACHE_H

#include "base/table.h"
#include "elf/build_id.h"
#include "kernel.h"
#include "symbols/kernel.h"
#include "text/splitter.h"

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
	/* Its names, or else its "+OFFSET", with a semicolon after. The table fills this only for a
	 * frame that was named already; it is empty until someone has looked the address up. */
	struct pd_str text;
	struct gap *gap;       /* NULL if it has a name */
	struct object *object; /* NULL if it was named already */
	uint64_t offset;
	struct pd_str ip; /* "\tip=" and the raw frame, once it has been a leaf */
};

/* A stack as it is written, and the gaps on it. */
struct named_stack {
	struct pd_str text, ip;
	struct gap *const *gaps;
	size_t gap_count;
	const struct gap *leaf_gap; /* or NULL */
};

struct stack {
	uint64_t key; /* a hash of its raw text */
	uint32_t depth;
	uint8_t uses;
	bool truncated; /* the frames then leave [truncated] out */
	bool prepared;
	bool kept; /* as a named_stack, which follows the first frame in place of the others */
	struct frame *frames[];
};

static inline const struct named_stack *stack_as_kept(const struct stack *stack)
{
	return (const struct named_stack *)(stack->frames + 1);
}

/* All zeroes is empty. */
struct frames {
	struct pd_strings object_keys;
	PD_VEC(struct object *) objects;
	struct pd_strings named_texts;
	PD_VEC(struct frame *) named;
	struct pd_arena frame_arena;
	size_t frame_bytes;
	bool outdated; /* set it to have all addresses looked up again */

	struct pd_map stacks; /* by key */
	struct pd_arena stack_arena;
	size_t stack_bytes;

	struct pd_splitter splitter;
	PD_VEC(struct frame *) path;
	struct pd_buf scratch;
};

/* The result lives until the table is trimmed. */
struct stack *frames_of_stack(struct frames *table, struct pd_str text, enum kernel_base base);

/* The same stack as the table has it now, which may have been kept since. */
static inline struct stack *frames_latest(const struct frames *table, const struct stack *stack)
{
	return pd_map_get(&table->stacks, stack->key);
}

/* Give the frame a copy of the text. */
void frames_set_text(struct frames *table, struct frame *frame, struct pd_str text);

/* From now on, give this stack with a copy of its whole text. */
void frames_keep_named(struct frames *table, const struct stack *stack,
		       const struct named_stack *named);

/* Whether the table is outdated, or has grown too large. Trimming mends both. */
bool frames_need_trimming(const struct frames *table);
void frames_trim(struct frames *table);

#endif
