/* The distinct frames and stacks of a stream. Each address is named once, and each stack is taken
 * apart once, until the table is trimmed. */
#ifndef PD_SYMBOLS_STACK_CACHE_H
#define PD_SYMBOLS_STACK_CACHE_H

#include "base/table.h"
#include "elf/build_id.h"
#include "symbols/kernel.h"
#include "text/known.h"
#include "text/splitter.h"

enum pd_code_kind {
	PD_IN_FILE,
	PD_IN_KERNEL,
	PD_IN_BPF,
	PD_IN_JIT,
	PD_IN_KNOWN_CODE, /* text/known.h */
	PD_IN_OTHER_MACHINE,
	PD_NOWHERE
};

struct pd_cached_object {
	struct pd_str raw;     /* "PATH@BUILDID" */
	struct pd_str escaped; /* "PATH" */
	const char *path;
	struct pd_build_id id;
	enum pd_code_kind kind;
	enum pd_kernel_base base;
	struct pd_known_code known;
	struct pd_map frames; /* by offset */
};

struct pd_cached_frame {
	/* Its names, or else its "+OFFSET", with a semicolon after. The table fills this only for a
	 * frame that was named already; it is empty until someone has looked the address up. */
	struct pd_str text;
	uint8_t uses;			 /* in distinct stacks, up to 2 */
	struct pd_reason *reason;	 /* NULL if it has a name */
	struct pd_cached_object *object; /* NULL if it was named already */
	uint64_t offset;
	struct pd_str ip; /* "\tip=" and the raw frame, once it has been a leaf */
};

/* A stack as it is written, and the reasons on it. */
struct pd_named_stack {
	struct pd_str text, ip;
	struct pd_reason *const *reasons;
	size_t reason_count;
	const struct pd_reason *leaf_reason; /* or NULL */
};

struct pd_cached_stack {
	uint32_t id, depth;
	uint8_t uses;
	bool truncated; /* the frames then leave [truncated] out */
	bool prepared;
	bool kept; /* as a named_stack, which follows the first frame in place of the others */
	struct pd_cached_frame *frames[];
};

static inline const struct pd_named_stack *pd_stack_as_kept(const struct pd_cached_stack *stack)
{
	return (const struct pd_named_stack *)(stack->frames + 1);
}

/* All zeroes is empty. */
struct pd_stack_cache {
	struct pd_strings object_keys;
	PD_VEC(struct pd_cached_object *) objects;
	struct pd_strings named_texts;
	PD_VEC(struct pd_cached_frame *) named;
	struct pd_arena frame_arena;
	size_t frame_bytes, reused_frames;
	bool outdated; /* set it to have all addresses looked up again */

	struct pd_digests stack_ids; /* by raw text */
	PD_VEC(struct pd_cached_stack *) stacks;
	struct pd_arena stack_arena;
	size_t stack_bytes;

	struct pd_splitter splitter;
	PD_VEC(struct pd_cached_frame *) path;
	PD_VEC(uint64_t) waiting; /* offsets in one object, which come next on the path */
	struct pd_buf scratch;
};

/* The result lives until the table is trimmed. */
struct pd_cached_stack *pd_stack_cache_get(struct pd_stack_cache *table, struct pd_str text,
					   enum pd_kernel_base base);

/* The same stack as the table has it now, which may have been kept since. */
static inline struct pd_cached_stack *pd_stack_cache_latest(const struct pd_stack_cache *table,
							    const struct pd_cached_stack *stack)
{
	return table->stacks.items[stack->id];
}

/* Give the frame a copy of the text. */
void pd_stack_cache_set_text(struct pd_stack_cache *table, struct pd_cached_frame *frame,
			     struct pd_str text);

/* From now on, give this stack with a copy of its whole text. */
void pd_stack_cache_keep_named(struct pd_stack_cache *table, const struct pd_cached_stack *stack,
			       const struct pd_named_stack *named);

/* Whether the table is outdated, or has grown too large. Trimming mends both. */
bool pd_stack_cache_needs_trim(const struct pd_stack_cache *table);
void pd_stack_cache_trim(struct pd_stack_cache *table);

#endif
