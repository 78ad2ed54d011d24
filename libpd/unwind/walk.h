/* The state of one stack's unwinding, which the files of libpd/unwind share. */
#ifndef PD_UNWIND_WALK_H
#define PD_UNWIND_WALK_H

#include "unwind/rules.h"

/* One frame. Other registers are worked out from the frames below only when a rule asks. */
struct pd_level {
	uint64_t pc, sp, fp;
	bool interrupted; /* pc is the next instruction to run, not a return address */
	bool sp_known; /* else sp is only a lower bound: aarch64's frame records can be anywhere */
	bool from_chain;	/* only pc is known */
	struct pd_rules *rules; /* NULL in anonymous code */
	const struct pd_rule *rule;
	uint64_t offset;
	uint64_t cfa; /* once stepped over by call-frame information */
};

struct pd_walk {
	const struct pd_unwind_input *input;
	const struct pd_machine_facts *facts;
	uint64_t stack_start;
	PD_VEC(struct pd_level) levels;
	bool ran_out;	 /* a read went past the end of the copy */
	unsigned budget; /* of steps in evaluating, since expressions can loop */

	struct pd_code code; /* the last one found */
	struct pd_rules *code_rules;
	PD_VEC(struct pd_rules *) rules; /* by object */
};

static inline bool pd_walk_read(struct pd_walk *walk, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - walk->stack_start;

	if (offset >= walk->input->stack_size || walk->input->stack_size - offset < sizeof(*word)) {
		walk->ran_out |= address >= walk->stack_start;
		return false;
	}
	memcpy(word, (const char *)walk->input->stack + offset, sizeof(*word));
	return true;
}

bool pd_walk_search_code(struct pd_walk *walk, uint64_t address);

/* Make walk->code and code_rules those of an address. False if it is not code. */
static inline bool pd_walk_find_code(struct pd_walk *walk, uint64_t address)
{
	return address - walk->code.start < walk->code.end - walk->code.start ||
	       pd_walk_search_code(walk, address);
}

/* A register as it was in the frame at a level. */
bool pd_walk_register(struct pd_walk *walk, size_t level, uint64_t number, uint64_t *value);

/* Each fills in the pc, sp and fp of the caller of the last level. */
bool pd_step_by_dwarf(struct pd_walk *walk, struct pd_level *caller);
/* For code without call-frame information; false unless there are signs that it has no frame
 * record, so that the frame pointer would skip its caller. */
bool pd_step_frameless(struct pd_walk *walk, struct pd_level *caller);

#endif
