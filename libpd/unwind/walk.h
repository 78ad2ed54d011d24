/* The state of one stack's unwinding, which the files of libpd/unwind share. */
#ifndef PD_UNWIND_WALK_H
#define PD_UNWIND_WALK_H

#include "base/load.h"
#include "unwind/rules.h"
#include "unwind/unwind.h"

enum {
	PD_LOST_FP = 1 /* no frame record has this address */
};

/* How a frame was reached from the one before it. */
enum pd_link {
	PD_LINK_PROVEN,
	PD_LINK_GUESSED, /* by the frame pointer of code that pd cannot see; settled at the end */
	PD_LINK_GAP	 /* by a frame pointer that may be that of a later caller */
};

/* One frame. Other registers are worked out from the frames below only when a rule asks. */
struct pd_level {
	uint64_t pc, sp, fp;
	bool interrupted; /* pc is the next instruction to run, not a return address */
	bool sp_known; /* else sp is only a lower bound: aarch64's frame records can be anywhere */
	bool from_chain; /* only pc is known */
	uint8_t link;
	struct pd_rules *rules; /* NULL in anonymous code */
	const struct pd_rule *rule;
	const struct pd_image *image;
	uint64_t offset;
	uint64_t cfa; /* once stepped over by call-frame information */
};

struct pd_walk {
	const struct pd_unwind_input *input;
	const struct pd_arch_facts *facts;
	uint64_t stack_start;
	PD_VEC(struct pd_level) levels;
	bool ran_out;	 /* a read went past the end of the copy */
	unsigned budget; /* of steps in evaluating, since expressions can loop */

	struct pd_code code; /* the last one found */
	struct pd_rules *code_rules;
	PD_VEC(struct pd_rules *) rules; /* by object */
};

/* For an address outside the stack copy. */
bool pd_walk_read_other(struct pd_walk *walk, uint64_t address, uint64_t *word);

static inline bool pd_walk_is_on_other(const struct pd_walk *walk, uint64_t address)
{
	return address - walk->input->other_start < walk->input->other_stack.len;
}

static inline bool pd_walk_read(struct pd_walk *walk, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - walk->stack_start;
	const char *bytes = walk->input->stack;

	if (offset >= walk->input->stack_size ||
	    walk->input->stack_size - offset < (size_t)walk->facts->word)
		return pd_walk_read_other(walk, address, word);
	*word = walk->facts->word == 8 ? pd_load_u64(bytes + offset, false)
				       : pd_load_u32(bytes + offset, false);
	return true;
}

bool pd_walk_search_code(struct pd_walk *walk, uint64_t address);

/* Make walk->code and code_rules those of an address. False if it is not code. */
static inline bool pd_walk_find_code(struct pd_walk *walk, uint64_t address)
{
	return address - walk->code.start < walk->code.end - walk->code.start ||
	       pd_walk_search_code(walk, address);
}

static inline struct pd_level *pd_walk_last(const struct pd_walk *walk)
{
	return &walk->levels.items[walk->levels.count - 1];
}

/* Where the next level is put together. Pointers to the others go stale. */
static inline struct pd_level *pd_walk_next_level(struct pd_walk *walk)
{
	pd_vec_reserve(&walk->levels, walk->levels.count + 1);
	return memset(&walk->levels.items[walk->levels.count], 0, sizeof(struct pd_level));
}

enum pd_step {
	PD_STEPPED,
	PD_AT_ROOT,
	PD_STUCK
};

/* Add that level, if its pc is code and can be the return address of the last. */
enum pd_step pd_walk_add_level(struct pd_walk *walk, struct pd_level *level);

/* Whether the frame pointer is the address of the caller's, with the return address after it. */
static inline bool pd_has_frame_record(const struct pd_arch_facts *facts,
				       const struct pd_rule *rule)
{
	return rule->fp_offset > PD_LOST && rule->fp_offset + facts->word == rule->return_offset &&
	       (rule->cfa_register == facts->fp ? rule->cfa_offset == -rule->fp_offset
						: facts->has_link_register);
}

/* A register as it was in the frame at a level. */
bool pd_walk_register(struct pd_walk *walk, size_t level, uint64_t number, uint64_t *value);

#endif
