#include "unwind/unwind.h"

#include "unwind/steps.h"

enum {
	/* A copy of 64 KB holds no more; only signal frames that form a loop get here. */
	MAX_LEVELS = 16384 + 1,
	EVALUATION_BUDGET = 1 << 15
};

struct pd_unwinder {
	struct pd_walk walk;
};

struct pd_unwinder *pd_unwinder_new(void)
{
	return pd_alloc(1, sizeof(struct pd_unwinder));
}

void pd_unwinder_save(struct pd_unwinder *unwinder)
{
	struct pd_store store = { 0 };

	for (size_t i = 0; i < unwinder->walk.rules.count; i++) {
		struct pd_rules *rules = unwinder->walk.rules.items[i];

		if (rules && rules->binary && pd_elf_intact(rules->binary))
			pd_cache_save(&rules->cache, &store);
	}
	pd_store_close(&store);
}

void pd_unwinder_forget(struct pd_unwinder *unwinder, const struct pd_object *object)
{
	struct pd_rules **rules = pd_vec_at(&unwinder->walk.rules, object->index);

	pd_rules_free(*rules);
	*rules = NULL;
}

void pd_unwinder_free(struct pd_unwinder *unwinder)
{
	if (!unwinder)
		return;
	for (size_t i = 0; i < unwinder->walk.rules.count; i++)
		pd_rules_free(unwinder->walk.rules.items[i]);
	free(unwinder->walk.rules.items);
	free(unwinder->walk.levels.items);
	free(unwinder);
}

static bool read_return_address(struct pd_walk *walk, const struct pd_level *here, uint64_t *pc)
{
	/* A slot below the stack pointer is one that an epilogue has popped. */
	if (here->rule->return_offset != PD_UNCHANGED &&
	    here->cfa + here->rule->return_offset >= here->sp)
		return pd_walk_read(walk, here->cfa + here->rule->return_offset, pc);
	return here->interrupted && walk->facts->has_link_register &&
	       pd_walk_register(walk, walk->levels.count - 1, walk->facts->return_address, pc);
}

static inline bool find_cfa(struct pd_walk *walk, struct pd_level *here)
{
	const struct pd_rule *rule = here->rule;
	uint64_t base = rule->cfa_register == walk->facts->sp ? here->sp : here->fp;

	if (rule->cfa_register == walk->facts->sp && !here->sp_known) {
		here->cfa = here->fp - rule->fp_offset;
		return pd_has_frame_record(walk->facts, rule);
	}
	if (rule->cfa_register != walk->facts->sp && rule->cfa_register != walk->facts->fp &&
	    !pd_walk_register(walk, walk->levels.count - 1, rule->cfa_register, &base))
		return false;
	if (rule->cfa_is_saved && !pd_walk_read(walk, base + rule->cfa_slot, &base))
		return false;
	here->cfa = base + rule->cfa_offset;
	return true;
}

static inline bool step_by_offsets(struct pd_walk *walk, struct pd_level *here,
				   struct pd_level *caller)
{
	int32_t fp_offset = here->rule->fp_offset;

	if (!find_cfa(walk, here))
		return false;
	caller->sp = here->cfa;
	caller->fp = fp_offset == PD_LOST ? PD_LOST_FP : here->fp;
	if (fp_offset > PD_LOST && here->cfa + fp_offset >= here->sp &&
	    !pd_walk_read(walk, here->cfa + fp_offset, &caller->fp))
		return false;
	return read_return_address(walk, here, &caller->pc);
}

bool pd_step_by_offsets(struct pd_walk *walk, struct pd_level *here, struct pd_level *caller)
{
	return step_by_offsets(walk, here, caller);
}

static bool step_by_go(struct pd_walk *walk, struct pd_level *here, struct pd_level *caller)
{
	if (!here->sp_known)
		return pd_step_by_guess(walk, caller);
	caller->sp = here->cfa = here->sp + here->rule->cfa_offset;
	caller->fp = here->fp;
	/* Go's entry from C has a second record, a word below the usual one. */
	if (walk->facts->has_link_register)
		caller->fp = here->cfa - 8;
	else if ((here->fp == here->cfa - 16 || here->fp == here->cfa - 24) &&
		 !pd_walk_read(walk, here->cfa - 16, &caller->fp))
		return false;
	return read_return_address(walk, here, &caller->pc);
}

static inline enum pd_step step(struct pd_walk *walk)
{
	struct pd_level *caller = pd_walk_next_level(walk), *here = pd_walk_last(walk);
	bool stepped;

	caller->sp_known = true;
	walk->ran_out = false;
	switch (here->rule->kind) {
	case PD_RULE_OFFSETS:
		stepped = step_by_offsets(walk, here, caller);
		break;
	case PD_RULE_DWARF:
	case PD_RULE_SIGNAL:
		stepped = pd_step_by_dwarf(walk, caller);
		break;
	case PD_RULE_GO:
		stepped = step_by_go(walk, here, caller);
		break;
	case PD_RULE_ROOT:
		return PD_AT_ROOT;
	default:
		if (here->rule->kind == PD_RULE_ANONYMOUS && walk->input->jit) {
			stepped = walk->input->jit->step(walk->input->jit_state, walk, caller);
			break;
		}
		/* A thread's first frame cannot return, and the ABIs give it no frame pointer. */
		if (!here->fp && !here->interrupted &&
		    (here->rule->kind == PD_RULE_ENDLESS || here->rule->kind == PD_RULE_GO_SWITCH))
			return PD_AT_ROOT;
		return pd_step_by_guess(walk, caller) ? pd_walk_add_level(walk, caller) : PD_STUCK;
	}
	/* Only a leaf or a signal may leave the stack where it is, or move to another. */
	if (!stepped || (!caller->interrupted && caller->sp + here->interrupted <= here->sp))
		return PD_STUCK;
	walk->ran_out = false;
	return pd_walk_add_level(walk, caller);
}

/* Why the copy took the walk no further than its last level. */
static enum pd_cut cause_in_copy(const struct pd_walk *walk)
{
	const struct pd_level *last = pd_walk_last(walk);

	if (last->sp - walk->stack_start > walk->input->stack_size ||
	    last->rule->kind == PD_RULE_GO_SWITCH)
		return PD_CUT_OTHER_STACK;
	if (last->rule->kind == PD_RULE_NO_FILE)
		return PD_CUT_NO_FILE;
	if (!walk->ran_out || (last->rule->kind > PD_RULE_GO_SWITCH && !walk->input->stack_full))
		return PD_CUT_NO_RULE;
	return walk->input->stack_full ? PD_CUT_STACK_COPY : PD_CUT_ABSENT_PAGE;
}

/* The C library keeps no frame pointers, so a chain gets no further than its first frame. */
static bool is_first_frame(const struct pd_level *level)
{
	uint64_t address;

	return level->rules && !level->interrupted &&
	       pd_elf_address(level->rules->binary, level->offset, &address) &&
	       pd_starts_threads(&level->rules->landmarks, address);
}

static bool follows_gap(const struct pd_level *level)
{
	return level->link == PD_LINK_GAP && level[-1].rule->kind != PD_RULE_GO_SWITCH;
}

/* A frame pointer that was put to other use may lead to dead frames. So what lies past a gap is
 * believed only if it leads to a known root, or a long way to the end of what was recorded. */
static bool drop_past_gap(struct pd_walk *walk, size_t from)
{
	for (size_t i = from; i < walk->levels.count; i++) {
		if (follows_gap(&walk->levels.items[i])) {
			walk->levels.count = i;
			return true;
		}
	}
	return false;
}

/* The kernel also fills a chain by going round dead frames, and so meets one gap again and again.
 */
static bool may_loop(const struct pd_walk *walk)
{
	const struct pd_level *last = pd_walk_last(walk);

	for (const struct pd_level *level = walk->levels.items + 1; level < last; level++)
		if (level->from_chain && follows_gap(level))
			for (const struct pd_level *later = level + 1; later <= last; later++)
				if (later->pc == level->pc && follows_gap(later))
					return true;
	return false;
}

static enum pd_cut walk_chain(struct pd_walk *walk, size_t index, enum pd_cut cause)
{
	enum pd_step outcome = index ? pd_follow_chain(walk, index) : PD_STUCK;
	const struct pd_level *last = pd_walk_last(walk);

	if (last->rule->kind == PD_RULE_ROOT || (last->from_chain && is_first_frame(last)))
		return PD_CUT_NONE;
	if (outcome == PD_AT_ROOT)
		return drop_past_gap(walk, 1) ? cause : PD_CUT_NONE;
	if (outcome == PD_STEPPED && walk->input->chain_full && !may_loop(walk)) {
		size_t last_quarter = PD_MIN(walk->input->chain_count / 4, walk->levels.count - 1);

		drop_past_gap(walk, walk->levels.count - last_quarter);
		return PD_CUT_CHAIN_LIMIT;
	}
	/* With no file to check it against, a chain stands as the kernel gave it. */
	if (last->rule->kind == PD_RULE_NO_FILE && last->from_chain)
		return outcome == PD_STEPPED && !walk->input->has_copy ? PD_CUT_NONE
								       : PD_CUT_NO_FILE;
	if (cause != PD_CUT_NO_RULE && !last->from_chain)
		return cause;
	return drop_past_gap(walk, 1) && is_first_frame(pd_walk_last(walk)) ? PD_CUT_NONE : cause;
}

static enum pd_cut walk_copy(struct pd_walk *walk)
{
	enum pd_step outcome = PD_STEPPED;
	enum pd_cut cause;

	while (outcome == PD_STEPPED && walk->levels.count < MAX_LEVELS)
		outcome = step(walk);
	if (outcome == PD_AT_ROOT)
		return PD_CUT_NONE;
	cause = cause_in_copy(walk);
	/* A rule that led to junk is wrong, and then so may the frame pointer be. */
	return walk_chain(walk,
			  cause != PD_CUT_NO_RULE ||
					  pd_walk_last(walk)->rule->kind > PD_RULE_GO_SWITCH
				  ? pd_join_chain(walk)
				  : 0,
			  cause);
}

static void add_frames(const struct pd_walk *walk, pd_locations *frames)
{
	struct pd_location *frame;

	pd_vec_reserve(frames, frames->count + 2 * walk->levels.count);
	frame = frames->items + frames->count;
	for (size_t i = 0; i < walk->levels.count; i++) {
		const struct pd_level *level = &walk->levels.items[i];
		bool is_exact = level->interrupted || level->rule->kind == PD_RULE_SIGNAL;

		if (level->link != PD_LINK_PROVEN)
			*frame++ = (struct pd_location){ .image = walk->input->gap };
		*frame++ = (struct pd_location){ level->pc + (i && is_exact), level->offset,
						 level->image };
	}
	frames->count = frame - frames->items;
}

/* False if the registers or the chain do not tell where the thread was. */
static bool find_leaf(struct pd_walk *walk, struct pd_level *leaf)
{
	const struct pd_unwind_input *input = walk->input;

	leaf->interrupted = leaf->sp_known = true;
	if (input->has_copy)
		return pd_walk_register(walk, 0, walk->facts->pc, &leaf->pc) &&
		       pd_walk_register(walk, 0, walk->facts->sp, &leaf->sp) &&
		       pd_walk_register(walk, 0, walk->facts->fp, &leaf->fp);
	if (!input->chain_count || !pd_walk_find_code(walk, input->chain[0]))
		return false;
	leaf->from_chain = true;
	leaf->pc = input->chain[0];
	/* Only the file tells that a chain is of a 32-bit process. */
	if (input->arch == PD_ARCH_X86_64 && walk->code_rules &&
	    walk->code_rules->facts == pd_arch_facts(PD_ARCH_I386))
		walk->facts = walk->code_rules->facts;
	return true;
}

enum pd_cut pd_unwind(struct pd_unwinder *unwinder, const struct pd_unwind_input *input,
		      pd_locations *frames)
{
	struct pd_walk *walk = &unwinder->walk;
	struct pd_level *leaf;
	enum pd_cut cut;

	walk->input = input;
	walk->facts = pd_arch_facts(input->arch);
	walk->code = (struct pd_code){ 0 };
	walk->budget = EVALUATION_BUDGET;
	walk->levels.count = 0;
	leaf = pd_walk_next_level(walk);
	if (!walk->facts || !find_leaf(walk, leaf) || pd_walk_add_level(walk, leaf) != PD_STEPPED)
		return PD_CUT_NO_RULE;
	walk->stack_start = leaf->sp;
	if (input->has_copy) {
		cut = walk_copy(walk);
		pd_settle_guesses(walk);
	} else {
		cut = walk_chain(walk, 1, PD_CUT_NO_FRAME_POINTER);
	}
	add_frames(walk, frames);
	return cut;
}
