#include "unwind/walk.h"

static const struct pd_rule anonymous_rule = { .kind = PD_RULE_ANONYMOUS };
static const struct pd_rule no_file_rule = { .kind = PD_RULE_NO_FILE };
static const struct pd_rule signal_rule = { .kind = PD_RULE_SIGNAL };

bool pd_walk_read_other(struct pd_walk *walk, uint64_t address, uint64_t *word)
{
	const struct pd_unwind_input *input = walk->input;

	if (!pd_walk_is_on_other(walk, address) ||
	    !pd_walk_is_on_other(walk, address + sizeof(*word) - 1)) {
		walk->ran_out |= address >= walk->stack_start;
		return false;
	}
	*word = pd_load_u64(input->other_stack.ptr + (address - input->other_start), false);
	return true;
}

bool pd_walk_search_code(struct pd_walk *walk, uint64_t address)
{
	struct pd_rules **rules;
	struct pd_code code;

	if (!walk->input->find_code(walk->input->context, address, &code))
		return false;
	walk->code = code;
	walk->code_rules = NULL;
	if (!code.object)
		return true;
	rules = pd_vec_at(&walk->rules, code.object->index);
	/* While recording, a later process may lead to a file that an earlier one did not. */
	if (*rules && !(*rules)->file_found && code.object->binary) {
		pd_rules_free(*rules);
		*rules = NULL;
	}
	if (!*rules)
		*rules = pd_rules_new(code.object);
	walk->code_rules = *rules;
	return true;
}

static const struct pd_rule *rule_without_file(const struct pd_walk *walk,
					       const struct pd_level *level)
{
	/* The only return into aarch64's vDSO from outside it is a signal handler's. */
	if (walk->code.is_vdso && walk->facts->has_link_register && !level->interrupted &&
	    pd_walk_last(walk)->image != level->image)
		return &signal_rule;
	return walk->code.is_file ? &no_file_rule : &anonymous_rule;
}

/* A table says where a return address is. Anything less must be borne out by a call before it. */
static bool needs_call(const struct pd_level *callee, const struct pd_level *level)
{
	return (level->link == PD_LINK_GAP || callee->rule->from_instructions ||
		callee->rule->kind == PD_RULE_PLT) &&
	       level->rule->kind != PD_RULE_SIGNAL && level->rule->kind != PD_RULE_ROOT;
}

/* The word on top of a leaf's stack is not enough: its table may have left out a push. */
static bool starts_fiber(const struct pd_walk *walk, const struct pd_level *callee)
{
	return callee->rule->kind == PD_RULE_DWARF ||
	       (callee->rule->kind == PD_RULE_OFFSETS &&
		callee->rule->cfa_offset > walk->facts->word);
}

enum pd_step pd_walk_add_level(struct pd_walk *walk, struct pd_level *level)
{
	bool is_return = !level->interrupted;
	uint64_t address;

	level->pc &= walk->facts->address_mask;
	address = level->pc - is_return;
	if (!level->pc && is_return && level->link == PD_LINK_PROVEN)
		return PD_AT_ROOT;
	if (!pd_walk_find_code(walk, address))
		return PD_STUCK;
	level->offset = address - walk->code.start + walk->code.offset;
	level->image = walk->code.image;
	if (walk->code_rules && walk->code_rules->facts == walk->facts) {
		level->rules = walk->code_rules;
		level->rule = pd_rule_at(level->rules, level->offset, is_return);
	} else {
		level->rule = rule_without_file(walk, level);
	}
	if (level->rule->kind == PD_RULE_NOT_CALLED)
		return level->link == PD_LINK_PROVEN && starts_fiber(walk, level - 1) ? PD_AT_ROOT
										      : PD_STUCK;
	if (is_return && level->rules && needs_call(level - 1, level) &&
	    !pd_rules_may_end_call(level->rules, level->offset))
		return PD_STUCK;
	/* No call comes before a trampoline. */
	level->offset += is_return && level->rule->kind == PD_RULE_SIGNAL;
	walk->levels.count++;
	return PD_STEPPED;
}
