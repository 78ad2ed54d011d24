/* From a frame of generated code to its caller, which must be a place where a call returns. */
#include "unwind/steps.h"
#include "runtime/java/vm.h"

enum {
	MAX_EPILOGUE_STEPS = 8,
	MAX_STUB_STEPS = 1024,
	MAX_PROLOGUE_BYTES = 96,
	SAVED_RETURN_REGISTER = 0
};

static bool is_deoptimised(const struct pd_java_blob *blob, uint64_t pc)
{
	return pc == blob->deopt_handlers[0] || pc == blob->deopt_handlers[1];
}

bool pd_java_is_return(struct pd_java_vm *vm, uint64_t pc)
{
	struct pd_java_blob *blob = pd_java_blob_at(vm, pc);

	return blob && (pc == vm->call_stub_return || blob->kind == PD_BLOB_INTERPRETER ||
			(blob->kind == PD_BLOB_COMPILED &&
			 (pd_java_has_place(vm, blob, pc) || is_deoptimised(blob, pc))) ||
			pd_follows_call(pd_java_instructions(vm, blob), pc));
}

/* The caller's frame pointer lies below the return address, whatever the register is used for. */
static struct pd_rule whole_frame(unsigned base, int64_t bytes)
{
	return (struct pd_rule){ .kind = bytes >= 16 && bytes <= INT32_MAX ? PD_RULE_OFFSETS
									   : PD_RULE_NONE,
				 .cfa_register = base,
				 .cfa_offset = (int32_t)bytes,
				 .return_offset = -8,
				 .fp_offset = -16 };
}

static struct pd_rule no_frame(const struct pd_arch_facts *facts)
{
	return (struct pd_rule){ .kind = PD_RULE_OFFSETS,
				 .cfa_register = facts->sp,
				 .cfa_offset = 8,
				 .return_offset = -8,
				 .fp_offset = PD_UNCHANGED };
}

/* A method that throws takes its frame down and then jumps to a stub. */
static bool may_have_left(const struct pd_place *place, const struct pd_java_blob *blob)
{
	uint64_t at = place->address;

	for (int step = 0; step < MAX_EPILOGUE_STEPS; step++) {
		const struct pd_instruction *next = pd_instruction_at(place->code, at);

		if (next->flow != PD_FLOW_NEXT)
			return next->flow == PD_FLOW_JUMP && next->target &&
			       next->target - blob->code_start >= blob->code.len;
		if (next->effect_count == 1 && next->effects[0].number == place->facts->sp)
			break;
		at += next->size;
	}
	return false;
}

static struct pd_rule rule_by_instructions(struct pd_java_vm *vm, const struct pd_java_blob *blob,
					   const struct pd_arch_facts *facts,
					   const struct pd_level *here)
{
	struct pd_place place = { pd_java_instructions(vm, blob), facts, here->pc,
				  .is_return = !here->interrupted };
	bool is_compiled = blob->kind == PD_BLOB_COMPILED, is_certain;
	uint64_t start = is_compiled ? blob->entry : blob->code_start;
	struct pd_rule rule;

	if (here->pc <= start && (is_compiled || blob->frame_bytes > 0))
		return no_frame(facts);
	if (here->pc < blob->frame_complete)
		return pd_rule_from_start(&place, start, blob->frame_complete + 1);
	rule = pd_rule_from_return(&place, is_compiled ? MAX_EPILOGUE_STEPS : MAX_STUB_STEPS,
				   &is_certain);
	if (!is_compiled || (rule.kind == PD_RULE_OFFSETS && is_certain))
		return rule;
	rule = whole_frame(facts->sp, may_have_left(&place, blob) ? 0 : blob->frame_bytes);
	if (pd_java_may_have_pushed(blob, here))
		pd_java_allow_for_pushes(&place, &rule);
	return rule;
}

static struct pd_rule find_rule(struct pd_java_vm *vm, struct pd_java_blob *blob,
				const struct pd_arch_facts *facts, const struct pd_level *here)
{
	struct pd_rule *rule;

	if (here->pc == vm->call_stub_return)
		return whole_frame(facts->fp, 16);
	/* The methods that link a method handle only jump on, too. */
	if (blob->kind == PD_BLOB_DISPATCH ||
	    (blob->kind == PD_BLOB_COMPILED && !blob->frame_bytes && here->interrupted))
		return no_frame(facts);
	if (!here->interrupted && blob->frame_bytes > 0 &&
	    (blob->kind != PD_BLOB_COMPILED || !pd_java_may_have_pushed(blob, here)))
		return whole_frame(facts->sp, blob->frame_bytes);
	if (!(rule = pd_map_get(&blob->leaf_rules, here->pc))) {
		rule = pd_java_alloc(vm,
				     2 * sizeof(*rule)); /* the rest stands for the map's slot */
		*rule = rule_by_instructions(vm, blob, facts, here);
		pd_map_put(&blob->leaf_rules, here->pc, rule);
	}
	return *rule;
}

/* It moves the stack pointer, so only a caller that is found by its frame pointer will do. */
static bool step_from_adapter(struct pd_java_vm *vm, struct pd_walk *walk, struct pd_level *caller)
{
	const struct pd_level *here = pd_walk_last(walk);
	const struct pd_java_blob *blob;

	caller->sp = here->sp + 8;
	caller->fp = here->fp;
	return here->interrupted &&
	       pd_walk_register(walk, walk->levels.count - 1, SAVED_RETURN_REGISTER, &caller->pc) &&
	       (blob = pd_java_blob_at(vm, caller->pc)) && blob->kind == PD_BLOB_INTERPRETER;
}

bool pd_java_step(void *context, struct pd_walk *walk, struct pd_level *caller)
{
	struct pd_java_vm *vm = context;
	struct pd_level *here = pd_walk_last(walk);
	struct pd_java_blob *blob = pd_java_blob_at(vm, here->pc);
	struct pd_java_step step = { here->pc, here->pc, !here->interrupted, { .index = -1 } };
	const struct pd_rule *anonymous = here->rule;
	struct pd_rule rule;
	bool stepped;

	if (!blob)
		return (!vm->heap_count || vm->keeps_frame_pointers) &&
		       pd_step_by_guess(walk, caller);
	if (blob->kind == PD_BLOB_COMPILED && step.is_return && is_deoptimised(blob, here->pc))
		pd_walk_read(walk, here->sp + blob->original_pc_at, &step.original_pc);
	if (blob->kind == PD_BLOB_INTERPRETER) {
		stepped = pd_java_step_interpreted(vm, walk, caller, &step.interpreted);
	} else if (blob->kind == PD_BLOB_ADAPTER) {
		stepped = step_from_adapter(vm, walk, caller);
	} else {
		rule = find_rule(vm, blob, walk->facts, here);
		here->rule = &rule;
		stepped = rule.kind == PD_RULE_OFFSETS && pd_step_by_offsets(walk, here, caller);
		here->rule = anonymous;
	}
	pd_vec_push(&vm->steps, step);
	if (blob->kind == PD_BLOB_COMPILED && blob->places.len && !vm->has_compiled)
		pd_java_frame_pointer(vm, here);
	if (!stepped || !pd_walk_find_code(walk, caller->pc - 1))
		return false;
	/* Native code calls Java through a stub, and Java's stubs call its own. */
	if (walk->code_rules)
		return blob->kind == PD_BLOB_STUB &&
		       pd_rules_may_end_call(walk->code_rules,
					     caller->pc - 1 - walk->code.start + walk->code.offset);
	return pd_java_is_return(vm, caller->pc) || vm->is_gone;
}

enum pd_frame_pointer pd_java_frame_pointer(void *context, const struct pd_level *level)
{
	static const char sets_pointer[] = { 0x48, (char)0x8b, (char)0xec }; /* mov rbp, rsp */
	struct pd_java_vm *vm = context;
	const struct pd_java_blob *blob = pd_java_blob_at(vm, level->pc);
	uint64_t entry, len;
	bool is_set;

	if (!blob)
		return !vm->has_compiled || vm->keeps_frame_pointers ? PD_FP_UNSEEN : PD_FP_REUSED;
	if (blob->kind != PD_BLOB_COMPILED)
		return level->interrupted && blob->kind != PD_BLOB_INTERPRETER ? PD_FP_CALLERS
									       : PD_FP_OWN;
	entry = PD_MIN(blob->entry - blob->code_start, blob->code.len);
	len = PD_MIN(PD_MIN(blob->frame_complete - blob->entry, (uint64_t)MAX_PROLOGUE_BYTES),
		     blob->code.len - entry);
	is_set = memmem(blob->code.ptr + entry, len, sets_pointer, sizeof(sets_pointer));
	/* The wrapper of a native method, which has no places, always sets it. */
	if (blob->places.len && len) {
		vm->has_compiled = true;
		vm->keeps_frame_pointers = is_set;
	}
	if (!is_set && !vm->keeps_frame_pointers)
		return PD_FP_REUSED;
	return level->interrupted && find_rule(vm, (struct pd_java_blob *)blob,
					       pd_arch_facts(PD_ARCH_X86_64), level)
						     .cfa_offset != blob->frame_bytes
		       ? PD_FP_CALLERS
		       : PD_FP_OWN;
}
