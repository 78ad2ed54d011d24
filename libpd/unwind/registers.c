/* Registers other than the stack and frame pointers, and the DWARF expressions that use them. */
#include <dwarf.h>

#include "unwind/steps.h"

enum {
	MAX_NESTING = 8,
	STACK_SIZE = 16
};

struct evaluation {
	struct pd_walk *walk;
	size_t level;
	int nesting;
	uint64_t stack[STACK_SIZE];
	size_t depth;
	bool failed;
};

static bool register_at(struct pd_walk *walk, size_t level, uint64_t number, int nesting,
			uint64_t *value);

static bool spend(struct pd_walk *walk)
{
	return walk->budget && walk->budget--;
}

static void push(struct evaluation *state, uint64_t value)
{
	if (state->depth == STACK_SIZE)
		state->failed = true;
	else
		state->stack[state->depth++] = value;
}

static uint64_t peek(struct evaluation *state, size_t from_top)
{
	state->failed |= from_top >= state->depth;
	return state->failed ? 0 : state->stack[state->depth - 1 - from_top];
}

static uint64_t pop(struct evaluation *state)
{
	uint64_t value = peek(state, 0);

	state->depth -= !state->failed;
	return value;
}

static void push_register(struct evaluation *state, uint64_t number, uint64_t addend)
{
	uint64_t value = 0;

	state->failed |=
		!register_at(state->walk, state->level, number, state->nesting + 1, &value);
	push(state, value + addend);
}

static void apply_binary(struct evaluation *state, uint8_t atom)
{
	uint64_t right = pop(state), left = pop(state);

	switch (atom) {
	case DW_OP_plus:
		return push(state, left + right);
	case DW_OP_minus:
		return push(state, left - right);
	case DW_OP_mul:
		return push(state, left * right);
	case DW_OP_and:
		return push(state, left & right);
	case DW_OP_or:
		return push(state, left | right);
	case DW_OP_xor:
		return push(state, left ^ right);
	case DW_OP_shl:
		return push(state, right < 64 ? left << right : 0);
	case DW_OP_shr:
		return push(state, right < 64 ? left >> right : 0);
	case DW_OP_ge:
		return push(state, (int64_t)left >= (int64_t)right);
	case DW_OP_gt:
		return push(state, (int64_t)left > (int64_t)right);
	case DW_OP_le:
		return push(state, (int64_t)left <= (int64_t)right);
	case DW_OP_lt:
		return push(state, (int64_t)left < (int64_t)right);
	case DW_OP_eq:
		return push(state, left == right);
	case DW_OP_ne:
		return push(state, left != right);
	case DW_OP_swap:
		push(state, right);
		return push(state, left);
	default:
		state->failed = true;
	}
}

static void apply(struct evaluation *state, const Dwarf_Op *op)
{
	uint64_t word = 0;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(state, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(state, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(state, op->number, op->number2);
	case DW_OP_regx:
		return push_register(state, op->number, 0);
	case DW_OP_call_frame_cfa:
		return push(state, state->walk->levels.items[state->level].cfa);
	case DW_OP_plus_uconst:
		return push(state, pop(state) + op->number);
	case DW_OP_deref:
		state->failed |= !pd_walk_read(state->walk, pop(state), &word);
		return push(state, word);
	case DW_OP_dup:
		return push(state, peek(state, 0));
	case DW_OP_over:
		return push(state, peek(state, 1));
	case DW_OP_neg:
		return push(state, -pop(state));
	case DW_OP_drop:
		pop(state);
		return;
	case DW_OP_nop:
	case DW_OP_stack_value:
		return;
	default:
		apply_binary(state, op->atom);
	}
}

static bool evaluate(struct pd_walk *walk, size_t level, const Dwarf_Op *ops, size_t count,
		     int nesting, uint64_t *result)
{
	struct evaluation state = { .walk = walk, .level = level, .nesting = nesting };

	for (size_t i = 0; i < count && !state.failed; i++) {
		apply(&state, &ops[i]);
		state.failed |= !spend(walk);
	}
	*result = pop(&state);
	if (walk->facts->word == 4)
		*result &= UINT32_MAX;
	return !state.failed;
}

enum recovery {
	RECOVERED,
	UNCHANGED,
	LOST
};

/* The caller's value of a register, from the frame at a level. */
static enum recovery recover(struct pd_walk *walk, size_t level, uint64_t number, int nesting,
			     uint64_t *value)
{
	const struct pd_arch_facts *facts = walk->facts;
	struct pd_level *here = &walk->levels.items[level];
	Dwarf_Op room[3], *ops;
	Dwarf_Frame *frame;
	size_t count;

	if (here->rule->kind == PD_RULE_SIGNAL)
		return pd_walk_read(walk,
				    here->sp + facts->signal_context +
					    8 * facts->signal_slots[number],
				    value)
			       ? RECOVERED
			       : LOST;
	if (here->rule->kind > PD_RULE_DWARF || here->rule->from_instructions ||
	    !(frame = pd_rules_row(here->rules, here->offset)) ||
	    dwarf_frame_register(frame, number, room, &ops, &count))
		return LOST;
	/* libdw calls some untouched registers undefined. */
	if (!count)
		return !ops || facts->callee_saved >> number & 1 ? UNCHANGED : LOST;
	if (!evaluate(walk, level, ops, count, nesting, value))
		return LOST;
	if (ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx)
		return RECOVERED;
	/* An epilogue has popped it already. */
	if (*value < here->sp)
		return UNCHANGED;
	return pd_walk_read(walk, *value, value) ? RECOVERED : LOST;
}

static bool sampled_register(const struct pd_walk *walk, uint64_t number, uint64_t *value)
{
	uint64_t mask = walk->input->register_mask, bit = 1ULL << walk->facts->perf_numbers[number];

	if (!(mask & bit))
		return false;
	memcpy(value,
	       (const char *)walk->input->registers +
		       sizeof(*value) * __builtin_popcountll(mask & (bit - 1)),
	       sizeof(*value));
	return true;
}

static bool register_at(struct pd_walk *walk, size_t level, uint64_t number, int nesting,
			uint64_t *value)
{
	const struct pd_arch_facts *facts = walk->facts;

	if (number > facts->pc || nesting > MAX_NESTING)
		return false;
	if (level && (number == facts->sp || number == facts->fp || number == facts->pc)) {
		const struct pd_level *here = &walk->levels.items[level];

		*value = number == facts->sp ? here->sp : number == facts->fp ? here->fp : here->pc;
		return number != facts->sp || here->sp_known;
	}
	while (level--) {
		enum recovery recovery =
			spend(walk) ? recover(walk, level, number, nesting, value) : LOST;

		if (recovery != UNCHANGED)
			return recovery == RECOVERED;
	}
	return sampled_register(walk, number, value);
}

bool pd_walk_register(struct pd_walk *walk, size_t level, uint64_t number, uint64_t *value)
{
	return register_at(walk, level, number, 0, value);
}

bool pd_step_by_dwarf(struct pd_walk *walk, struct pd_level *caller)
{
	const struct pd_arch_facts *facts = walk->facts;
	size_t level = walk->levels.count - 1, count;
	struct pd_level *here = &walk->levels.items[level];
	uint64_t column = facts->pc;
	enum recovery recovery;
	Dwarf_Op *cfa;

	if (here->rule->kind == PD_RULE_SIGNAL) {
		caller->interrupted = true;
	} else {
		Dwarf_Frame *frame = pd_rules_row(here->rules, here->offset);

		column = dwarf_frame_info(frame, NULL, NULL, &caller->interrupted);
		if (column > facts->pc || dwarf_frame_cfa(frame, &cfa, &count) ||
		    !evaluate(walk, level, cfa, count, 0, &here->cfa))
			return false;
	}
	if (recover(walk, level, facts->sp, 0, &caller->sp) != RECOVERED)
		caller->sp = here->cfa;
	recovery = recover(walk, level, facts->fp, 0, &caller->fp);
	if (recovery == UNCHANGED)
		caller->fp = here->fp;
	else if (recovery == LOST)
		return false;
	recovery = recover(walk, level, column, 0, &caller->pc);
	return recovery == RECOVERED || (recovery == UNCHANGED && column != facts->pc &&
					 pd_walk_register(walk, level, column, &caller->pc));
}
