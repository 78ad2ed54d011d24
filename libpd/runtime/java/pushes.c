/* Compiled code keeps its stack pointer still, but for C2 while it compares or searches strings,
 * and C1 while it checks a type. Any way on from there shows what was pushed, as pops. */
#include "runtime/java/vm.h"

enum {
	MAX_STEPS = 256,
	STRING_CODE_BYTES = 640
};

/* Reading instructions is slow, so this looks for a pop, or for the opcode of pcmpestri, with or
 * without a VEX prefix, which both routines for strings have. */
bool pd_java_may_have_pushed(const struct pd_java_blob *blob, const struct pd_level *here)
{
	size_t at = here->pc - blob->code_start, from = at - PD_MIN(at, (size_t)STRING_CODE_BYTES);
	size_t len = PD_MIN(at + STRING_CODE_BYTES, blob->code.len) - from;
	bool has_prefix = blob->code.ptr[at] == 0x41 && at + 1 < blob->code.len;

	return (blob->code.ptr[at + has_prefix] & 0xf8) == 0x58 ||
	       (here->interrupted && (memmem(blob->code.ptr + from, len, "\x3a\x61", 2) ||
				      memmem(blob->code.ptr + from, len, "\x79\x61", 2)));
}

/* The effect that copies the stack pointer or moves it, or NULL. */
static const struct pd_effect *use_of(const struct pd_instruction *instruction, unsigned sp)
{
	for (size_t i = 0; i < instruction->effect_count; i++)
		if (instruction->effects[i].kind == PD_EFFECT_MOVE &&
		    instruction->effects[i].base == sp)
			return &instruction->effects[i];
	return NULL;
}

/* The way leads out of a loop, and past what cannot be read, by the farthest branch so far. */
static uint64_t way_on(const struct pd_instruction *instruction, uint64_t at, uint64_t *farthest)
{
	if (instruction->flow == PD_FLOW_BRANCH || instruction->flow == PD_FLOW_JUMP)
		*farthest = PD_MAX(*farthest, instruction->target);
	if (instruction->flow == PD_FLOW_NEXT || instruction->flow == PD_FLOW_BRANCH)
		return at + instruction->size;
	return (instruction->flow == PD_FLOW_JUMP || instruction->flow == PD_FLOW_UNKNOWN) &&
			       *farthest > at
		       ? *farthest
		       : 0;
}

void pd_java_allow_for_pushes(const struct pd_place *place, struct pd_rule *rule)
{
	uint64_t at = place->address, farthest = 0;
	bool has_pushed = false, has_popped = false;

	for (int step = 0; at && step < MAX_STEPS; step++) {
		const struct pd_instruction *next = pd_instruction_at(place->code, at);
		const struct pd_effect *move = use_of(next, place->facts->sp);
		bool moves = move && move->number == place->facts->sp;
		bool pops = moves && move->offset == 8 && next->effect_count == 2;

		/* The search saves the stack pointer itself, as its last push. */
		if (pops && next->effects[1].number == place->facts->sp) {
			rule->kind = has_pushed ? PD_RULE_NONE : rule->kind;
			rule->cfa_is_saved = true;
			return;
		}
		if (pops && !has_pushed && next->effects[1].number != place->facts->fp) {
			rule->cfa_offset += move->offset;
			has_popped = true;
		} else if (has_popped || (move && (moves ? move->offset > 0 : !move->offset))) {
			return;
		}
		has_pushed |= moves && move->offset < 0;
		at = way_on(next, at, &farthest);
	}
}
