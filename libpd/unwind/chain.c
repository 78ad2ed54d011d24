/* The kernel follows frame pointers blindly. Each frame's rule tells whether the next entry is its
 * caller, a later caller, or junk. */
#include "unwind/steps.h"

enum {
	/* Further up than this, a frame pointer may as well be left over from another stack. */
	MAX_GAP_BYTES = 1 << 20
};

static enum pd_frame_pointer with_record(const struct pd_walk *walk, const struct pd_level *level)
{
	/* Only a CFA that counts from the frame pointer shows that it has been set. */
	return level->interrupted && level->rule->cfa_register != walk->facts->fp &&
			       pd_rules_in_prologue_or_epilogue(level->rules, level->offset)
		       ? PD_FP_CALLERS
		       : PD_FP_OWN;
}

static enum pd_frame_pointer frame_pointer_in(const struct pd_walk *walk,
					      const struct pd_level *level)
{
	const struct pd_rule *rule = level->rule;

	switch (rule->kind) {
	case PD_RULE_OFFSETS:
	case PD_RULE_DWARF:
		if (pd_has_frame_record(walk->facts, rule))
			return with_record(walk, level);
		if (rule->fp_offset == PD_UNCHANGED)
			return PD_FP_CALLERS;
		/* A leaf that has pushed it may not have changed it yet, or may have popped it. */
		return level->interrupted && rule->fp_offset != PD_LOST &&
				       pd_rules_in_prologue_or_epilogue(level->rules, level->offset)
			       ? PD_FP_CALLERS
			       : PD_FP_REUSED;
	case PD_RULE_GO:
	case PD_RULE_GO_SWITCH:
		return rule->fp_offset == PD_UNCHANGED ? PD_FP_CALLERS : with_record(walk, level);
	case PD_RULE_ANONYMOUS:
		return walk->input->jit
			       ? walk->input->jit->frame_pointer(walk->input->jit_state, level)
			       : PD_FP_UNSEEN;
	case PD_RULE_NO_FILE:
		return PD_FP_UNSEEN;
	default:
		return rule->kind != PD_RULE_SIGNAL && pd_is_v8(&level->rules->landmarks)
			       ? PD_FP_UNSEEN
			       : PD_FP_CALLERS;
	}
}

/* On aarch64 a leaf's caller is in the link register, and the chain goes on from that caller. */
static void add_link_register(struct pd_walk *walk)
{
	struct pd_level *caller = pd_walk_next_level(walk);
	const struct pd_level *leaf = pd_walk_last(walk);
	bool has_offsets = leaf->rule->kind == PD_RULE_OFFSETS || leaf->rule->kind == PD_RULE_GO;

	caller->from_chain = true;
	if (frame_pointer_in(walk, leaf) == PD_FP_CALLERS &&
	    (leaf->rule->kind == PD_RULE_PLT ||
	     (has_offsets && (leaf->rule->return_offset == PD_UNCHANGED ||
			      leaf->rule->fp_offset != PD_UNCHANGED))) &&
	    pd_walk_register(walk, 0, walk->facts->return_address, &caller->pc))
		pd_walk_add_level(walk, caller);
}

static bool makes_fibers(const struct pd_level *level)
{
	return level->rules && pd_makes_fibers(&level->rules->landmarks);
}

enum pd_step pd_follow_chain(struct pd_walk *walk, size_t index)
{
	const struct pd_unwind_input *input = walk->input;

	if (walk->facts->has_link_register && walk->levels.count == 1)
		add_link_register(walk);
	for (;; index++) {
		struct pd_level *caller = pd_walk_next_level(walk);
		const struct pd_level *here = pd_walk_last(walk);
		enum pd_frame_pointer pointer;
		enum pd_step step;

		if (here->rule->kind == PD_RULE_ROOT)
			return PD_AT_ROOT;
		if (index >= input->chain_count)
			return PD_STEPPED;
		pointer = frame_pointer_in(walk, here);
		if (pointer == PD_FP_REUSED ||
		    (pointer == PD_FP_CALLERS && !here->from_chain &&
		     here->rule->kind != PD_RULE_GO_SWITCH && here->fp - here->sp > MAX_GAP_BYTES))
			return PD_STUCK;
		/* Go's entry from C saves the frame pointer twice, once with no return address. */
		if (here->rule->kind == PD_RULE_GO && index + 1 < input->chain_count &&
		    !pd_walk_find_code(walk, input->chain[index] - 1)) {
			pointer = PD_FP_CALLERS;
			index++;
		}
		caller->pc = input->chain[index];
		caller->from_chain = true;
		if (pointer == PD_FP_CALLERS)
			caller->link = PD_LINK_GAP;
		else if (pointer == PD_FP_UNSEEN && !here->from_chain)
			caller->link = PD_LINK_GUESSED;
		step = pd_walk_add_level(walk, caller);
		if (step != PD_STEPPED)
			return step;
		/* The gap may hold the start of a fiber, and then the rest are not its callers. */
		if (caller->link == PD_LINK_GAP && (makes_fibers(here) || makes_fibers(caller))) {
			walk->levels.count--;
			return PD_STUCK;
		}
	}
}

/* The copy shows which records the kernel went through, up to the first one outside it. */
size_t pd_join_chain(struct pd_walk *walk)
{
	uint64_t fp = walk->levels.items[0].fp;

	for (size_t index = 1; index <= walk->input->chain_count; index++) {
		if (fp == pd_walk_last(walk)->fp)
			return index;
		if (!pd_walk_read(walk, fp, &fp))
			break;
	}
	return 0;
}
