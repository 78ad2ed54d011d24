/* Code that has no rule: PLT stubs, JIT code, missing files, and instructions that could not be
 * followed. Its frame pointer is the last resort, and may pass over callers. */
#include "unwind/steps.h"

enum {
	MAX_PLT_WORDS = 3, /* lazy binding pushes two, neither of them an address of code */
	MAX_FRAME_BYTES = 1 << 30
};

/* The rules of the object in which a call ends at this address; NULL if none does. */
static struct pd_rules *call_before(struct pd_walk *walk, uint64_t address)
{
	struct pd_rules *rules = pd_walk_find_code(walk, address - 1) ? walk->code_rules : NULL;

	return rules && rules->binary &&
			       pd_rules_may_end_call(rules, address - 1 - walk->code.start +
								    walk->code.offset)
		       ? rules
		       : NULL;
}

/* Supposes that the return address is a number of words up the stack. */
static struct pd_rules *try_word(struct pd_walk *walk, const struct pd_level *here, uint64_t word,
				 struct pd_level *caller)
{
	caller->sp = here->sp + walk->facts->word * (word + 1);
	caller->fp = here->fp;
	return pd_walk_read(walk, caller->sp - walk->facts->word, &caller->pc)
		       ? call_before(walk, caller->pc)
		       : NULL;
}

static bool is_python(struct pd_rules *rules)
{
	return rules && pd_is_python(&rules->landmarks);
}

/* Python 3.12 gives each function a trampoline that only lowers the stack pointer by a word and
 * calls the interpreter. Later ones push the frame pointer there, and so have a frame record. */
static bool step_over_trampoline(struct pd_walk *walk, const struct pd_level *here,
				 struct pd_level *caller)
{
	if (here->fp == here->sp)
		return false;
	if (here->interrupted)
		return is_python(try_word(walk, here, 1 - (here->sp >> 3 & 1), caller));
	return is_python(here[-1].rules) && is_python(try_word(walk, here, 1, caller));
}

static bool step_from_plt(struct pd_walk *walk, const struct pd_level *here,
			  struct pd_level *caller)
{
	for (uint64_t word = 0; word < MAX_PLT_WORDS; word++)
		if (try_word(walk, here, word, caller))
			return true;
	return false;
}

/* Once a function has made a call, the link register points back into it. So one that points into
 * another object, and that is not in the frame record yet, is the caller's. */
static bool step_by_link_register(struct pd_walk *walk, const struct pd_level *here,
				  struct pd_level *caller)
{
	uint64_t recorded;

	if (!pd_walk_register(walk, walk->levels.count - 1, walk->facts->return_address,
			      &caller->pc))
		return false;
	caller->pc &= walk->facts->address_mask;
	caller->sp = here->sp;
	caller->fp = here->fp;
	caller->sp_known = here->rule->kind == PD_RULE_PLT;
	return caller->sp_known ||
	       (!(pd_walk_read(walk, here->fp + 8, &recorded) &&
		  (recorded & walk->facts->address_mask) == caller->pc) &&
		call_before(walk, caller->pc) && walk->code.image != here->image);
}

static bool step_by_frame_pointer(struct pd_walk *walk, const struct pd_level *here,
				  struct pd_level *caller)
{
	const struct pd_arch_facts *facts = walk->facts;
	bool is_go = here->rules && here->rules->is_go;
	bool changes_stack =
		here->rule->kind == PD_RULE_GO_SWITCH &&
		pd_walk_is_on_other(walk, here->sp) != pd_walk_is_on_other(walk, here->fp);

	caller->sp = here->fp + 2 * (uint64_t)facts->word;
	caller->sp_known = !facts->has_link_register;
	if (here->rule->kind == PD_RULE_GO || here->rule->kind == PD_RULE_GO_SWITCH)
		caller->link = here->rule->fp_offset == PD_UNCHANGED ? PD_LINK_GAP : PD_LINK_PROVEN;
	else
		caller->link = here->rules && !pd_is_v8(&here->rules->landmarks) ? PD_LINK_GAP
										 : PD_LINK_GUESSED;
	/* Go on aarch64 keeps its frame record just below the stack pointer. */
	return here->fp % facts->word == 0 &&
	       (changes_stack || (here->fp + (is_go ? 8 : 0) >= here->sp &&
				  here->fp - walk->stack_start < MAX_FRAME_BYTES)) &&
	       pd_walk_read(walk, here->fp + facts->word, &caller->pc) &&
	       pd_walk_read(walk, here->fp, &caller->fp);
}

bool pd_step_by_guess(struct pd_walk *walk, struct pd_level *caller)
{
	const struct pd_level *here = pd_walk_last(walk);
	unsigned kind = here->rule->kind;

	if (walk->facts->has_link_register) {
		if (here->interrupted && step_by_link_register(walk, here, caller))
			return true;
	} else if (kind == PD_RULE_PLT) {
		return step_from_plt(walk, here, caller);
	} else if (kind == PD_RULE_ANONYMOUS && step_over_trampoline(walk, here, caller)) {
		return true;
	}
	return step_by_frame_pointer(walk, here, caller);
}

/* A frame that the step passed over would have left its return address below the record. */
static bool may_hide_frames(struct pd_walk *walk, const struct pd_level *callee, uint64_t max_words)
{
	uint64_t word;

	for (uint64_t at = callee->sp; at < callee->fp && max_words--; at += walk->facts->word)
		if (!pd_walk_read(walk, at, &word) ||
		    pd_walk_find_code(walk, word & walk->facts->address_mask))
			return true;
	return false;
}

static bool is_under_v8(const struct pd_walk *walk)
{
	for (size_t i = 1; i < walk->levels.count; i++) {
		const struct pd_level *level = &walk->levels.items[i];

		if (level->link == PD_LINK_GUESSED && level->rules &&
		    pd_is_v8(&level->rules->landmarks))
			return true;
	}
	return false;
}

/* V8's frames hold dead return addresses, but only its leaves can lack a record. */
void pd_settle_guesses(struct pd_walk *walk)
{
	bool is_v8 = is_under_v8(walk);

	for (size_t i = 1; i < walk->levels.count; i++) {
		struct pd_level *level = &walk->levels.items[i];

		if (level->link == PD_LINK_GUESSED &&
		    !may_hide_frames(walk, level - 1, is_v8 ? level[-1].interrupted : UINT64_MAX))
			level->link = PD_LINK_PROVEN;
	}
}
