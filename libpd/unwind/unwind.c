#include "unwind/unwind.h"

#include "unwind/landmarks.h"
#include "unwind/walk.h"

enum {
	/* A copy of 64 KB holds no more; only signal frames that form a loop get here. */
	MAX_LEVELS = 8192 + 1,
	EVALUATION_BUDGET = 1 << 15,
	LARGEST_STACK = 1 << 30
};

struct pd_unwinder {
	struct pd_walk walk;
	PD_VEC(struct pd_unwound_frame) frames;
};

enum step {
	STEPPED,
	AT_ROOT,
	STUCK
};

static const struct pd_rule anonymous_rule = { .kind = PD_RULE_ANONYMOUS };
static const struct pd_rule signal_rule = { .kind = PD_RULE_SIGNAL };

struct pd_unwinder *pd_unwinder_new(void)
{
	return pd_alloc(1, sizeof(struct pd_unwinder));
}

void pd_unwinder_free(struct pd_unwinder *unwinder)
{
	if (!unwinder)
		return;
	for (size_t i = 0; i < unwinder->walk.rules.count; i++)
		pd_rules_free(unwinder->walk.rules.items[i]);
	free(unwinder->walk.rules.items);
	free(unwinder->walk.levels.items);
	free(unwinder->frames.items);
	free(unwinder);
}

bool pd_walk_search_code(struct pd_walk *walk, uint64_t address)
{
	struct pd_rules **rules;
	struct pd_code code;

	if (!walk->input->find_code(walk->input->context, address, &code))
		return false;
	walk->code = code;
	walk->code_rules = NULL;
	if (code.object) {
		rules = pd_vec_at(&walk->rules, code.object->index);
		/* While recording, a later process may lead to a file that an earlier one did not.
		 */
		if (*rules && !(*rules)->file_found && code.object->binary) {
			pd_rules_free(*rules);
			*rules = NULL;
		}
		if (!*rules)
			*rules = pd_rules_new(code.object, walk->facts);
		walk->code_rules = *rules;
	}
	return true;
}

/* Without a copy of aarch64's vDSO: the only return into it from outside is a signal handler's. */
static bool returns_from_signal(const struct pd_walk *walk, const struct pd_level *level)
{
	return level->rule->kind == PD_RULE_NO_FILE && walk->facts->has_link_register &&
	       !level->interrupted && !strcmp(walk->code.object->path, "[vdso]") &&
	       walk->levels.items[walk->levels.count - 1].rules != level->rules;
}

/* Where the next level is put together. Pointers to the others go stale. */
static inline struct pd_level *next_level(struct pd_walk *walk)
{
	pd_vec_reserve(&walk->levels, walk->levels.count + 1);
	return memset(&walk->levels.items[walk->levels.count], 0, sizeof(struct pd_level));
}

/* False if the level's pc is not code. */
static inline bool add_level(struct pd_unwinder *unwinder, struct pd_level *level)
{
	struct pd_walk *walk = &unwinder->walk;
	uint64_t address = level->pc - !level->interrupted, offset;
	struct pd_unwound_frame *frame;

	if (!pd_walk_find_code(walk, address))
		return false;
	offset = address - walk->code.start + walk->code.offset;
	level->rules = walk->code_rules;
	level->rule = level->rules ? pd_rule_at(level->rules, offset) : &anonymous_rule;
	if (returns_from_signal(walk, level))
		level->rule = &signal_rule;
	/* No call comes before a trampoline. */
	if (level->rule->kind == PD_RULE_SIGNAL && !level->interrupted) {
		address++;
		offset++;
	}
	level->offset = offset;
	walk->levels.count++;
	pd_vec_reserve(&unwinder->frames, walk->levels.count);
	frame = &unwinder->frames.items[unwinder->frames.count++];
	frame->address = address;
	frame->object = walk->code.object;
	frame->offset = offset;
	return true;
}

static bool read_return_address(struct pd_walk *walk, const struct pd_level *here, uint64_t *pc)
{
	if (here->rule->return_offset != PD_UNCHANGED)
		return pd_walk_read(walk, here->cfa + here->rule->return_offset, pc);
	return here->interrupted && walk->facts->has_link_register &&
	       pd_walk_register(walk, walk->levels.count - 1, walk->facts->return_address, pc);
}

/* Whether the frame pointer is the address of the caller's, with the return address after it. */
static bool has_frame_record(const struct pd_walk *walk, const struct pd_rule *rule)
{
	return (rule->from_fp || walk->facts->has_link_register) &&
	       rule->fp_offset != PD_UNCHANGED &&
	       (int64_t)rule->fp_offset + 8 == rule->return_offset;
}

static inline bool step_by_offsets(struct pd_walk *walk, struct pd_level *here,
				   struct pd_level *caller)
{
	const struct pd_rule *rule = here->rule;

	if (rule->from_fp || here->sp_known)
		here->cfa = (rule->from_fp ? here->fp : here->sp) + rule->cfa_offset;
	else if (has_frame_record(walk, rule))
		here->cfa = here->fp - rule->fp_offset;
	else
		return false;
	caller->sp = here->cfa;
	caller->fp = here->fp;
	/* A slot below the stack pointer is one that an epilogue has popped. */
	if (rule->fp_offset != PD_UNCHANGED && here->cfa + rule->fp_offset >= here->sp &&
	    !pd_walk_read(walk, here->cfa + rule->fp_offset, &caller->fp))
		return false;
	return read_return_address(walk, here, &caller->pc);
}

static bool step_by_frame_pointer(struct pd_walk *walk, const struct pd_level *here,
				  struct pd_level *caller)
{
	caller->sp = here->fp + 16;
	caller->sp_known = !walk->facts->has_link_register;
	/* Go on aarch64 keeps its frame record just below the stack pointer. */
	return here->fp % 8 == 0 &&
	       here->fp + (here->rules && here->rules->is_go ? 8 : 0) >= here->sp &&
	       here->fp - walk->stack_start < LARGEST_STACK &&
	       pd_walk_read(walk, here->fp + 8, &caller->pc) &&
	       pd_walk_read(walk, here->fp, &caller->fp);
}

static bool step_by_go(struct pd_walk *walk, struct pd_level *here, struct pd_level *caller)
{
	if (!here->sp_known)
		return step_by_frame_pointer(walk, here, caller);
	caller->sp = here->cfa = here->sp + here->rule->cfa_offset;
	caller->fp = here->fp;
	if (walk->facts->has_link_register)
		caller->fp = here->cfa - 8;
	else if (here->fp == here->cfa - 16 && !pd_walk_read(walk, here->fp, &caller->fp))
		return false;
	return read_return_address(walk, here, &caller->pc);
}

static inline enum step step(struct pd_walk *walk, struct pd_level *caller)
{
	struct pd_level *here = &walk->levels.items[walk->levels.count - 1];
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
		return AT_ROOT;
	default:
		if (pd_step_frameless(walk, caller))
			return STEPPED;
		return step_by_frame_pointer(walk, here, caller) ? STEPPED : STUCK;
	}
	if (!stepped)
		return STUCK;
	/* Only a leaf or a signal may leave the stack where it is, or move to another. */
	if (!caller->interrupted && caller->sp + here->interrupted <= here->sp)
		return STUCK;
	return caller->pc ? STEPPED : AT_ROOT;
}

/* The index in the kernel's chain of the return address in the frame record at an address, or 0.
 * The copy shows which records the kernel went through, up to the first one outside it. */
static size_t chain_index(struct pd_walk *walk, uint64_t record)
{
	uint64_t fp = walk->levels.items[0].fp;

	for (size_t index = 1; index <= walk->input->chain_count; index++) {
		if (fp == record)
			return index;
		if (!pd_walk_read(walk, fp, &fp))
			break;
	}
	return 0;
}

/* Whether the kernel's step from this frame was along a frame pointer, its own or a caller's. */
static bool keeps_chain(const struct pd_walk *walk, const struct pd_rule *rule)
{
	return rule->kind != PD_RULE_OFFSETS || rule->fp_offset == PD_UNCHANGED ||
	       has_frame_record(walk, rule);
}

/* The kernel's chain can get no further than the C library, which keeps no frame pointers. */
static bool ends_chain(const struct pd_level *level)
{
	return level->rule->kind == PD_RULE_ROOT ||
	       (level->from_chain && level->rules &&
		pd_starts_threads(level->rules, level->offset));
}

static const struct pd_level *last_level(const struct pd_walk *walk)
{
	return &walk->levels.items[walk->levels.count - 1];
}

/* Returns whether the chain ran out, rather than strayed or came to the root. */
static bool follow_chain(struct pd_unwinder *unwinder)
{
	struct pd_walk *walk = &unwinder->walk;
	size_t index = chain_index(walk, last_level(walk)->fp);

	if (!index)
		return false;
	for (; index < walk->input->chain_count; index++) {
		struct pd_level *caller = next_level(walk);
		const struct pd_level *here = last_level(walk);

		caller->pc = walk->input->chain[index] & walk->facts->address_mask;
		caller->from_chain = true;
		if (here->rule->kind == PD_RULE_ROOT || !keeps_chain(walk, here->rule) ||
		    (here->rule->kind == PD_RULE_OFFSETS && !has_frame_record(walk, here->rule) &&
		     ends_chain(here)) ||
		    !add_level(unwinder, caller))
			return false;
	}
	return true;
}

static enum pd_cut finish_stuck(struct pd_unwinder *unwinder, bool ran_out)
{
	struct pd_walk *walk = &unwinder->walk;
	const struct pd_level *last = last_level(walk);
	bool guessed = last->rule->kind >= PD_RULE_PLT;
	bool chain_ended;

	/* A thread's first frame has a null frame pointer, as the ABIs ask. */
	if (last->rule->kind == PD_RULE_NONE && !last->fp && !last->interrupted &&
	    last[-1].fp + 16 == last->sp)
		return PD_CUT_NONE;
	/* Go and signals switch stacks, so the frame pointer may well lie outside the copy. */
	chain_ended =
		(ran_out || guessed || last->sp < walk->stack_start) && follow_chain(unwinder);
	last = last_level(walk);
	if (ends_chain(last))
		return PD_CUT_NONE;
	if (chain_ended && walk->input->chain_full)
		return PD_CUT_CHAIN_LIMIT;
	if (last->rule->kind == PD_RULE_NO_FILE)
		return PD_CUT_NO_FILE;
	return ran_out && walk->input->stack_full ? PD_CUT_STACK_COPY : PD_CUT_NO_RULE;
}

static enum pd_cut walk_up(struct pd_unwinder *unwinder)
{
	struct pd_walk *walk = &unwinder->walk;

	while (walk->levels.count < MAX_LEVELS) {
		struct pd_level *caller = next_level(walk);
		enum step outcome = step(walk, caller);

		if (outcome == AT_ROOT)
			return PD_CUT_NONE;
		if (outcome == STUCK)
			return finish_stuck(unwinder, walk->ran_out);
		caller->pc &= walk->facts->address_mask;
		if (!add_level(unwinder, caller))
			return finish_stuck(unwinder, false);
	}
	return PD_CUT_NO_RULE;
}

struct pd_unwound pd_unwind(struct pd_unwinder *unwinder, const struct pd_unwind_input *input)
{
	struct pd_walk *walk = &unwinder->walk;
	enum pd_cut cut = PD_CUT_NO_RULE;
	struct pd_level *first;

	walk->input = input;
	walk->facts = pd_arch_facts(input->arch);
	walk->code = (struct pd_code){ 0 };
	walk->budget = EVALUATION_BUDGET;
	walk->levels.count = unwinder->frames.count = 0;
	first = next_level(walk);
	first->interrupted = first->sp_known = true;
	if (!walk->facts || !pd_walk_register(walk, 0, walk->facts->pc, &first->pc) ||
	    !pd_walk_register(walk, 0, walk->facts->sp, &first->sp) ||
	    !pd_walk_register(walk, 0, walk->facts->fp, &first->fp))
		return (struct pd_unwound){ 0 };
	walk->stack_start = first->sp;
	if (add_level(unwinder, first))
		cut = walk_up(unwinder);
	else
		pd_vec_push(&unwinder->frames, (struct pd_unwound_frame){ .address = first->pc });
	return (struct pd_unwound){ unwinder->frames.items, unwinder->frames.count, cut };
}
