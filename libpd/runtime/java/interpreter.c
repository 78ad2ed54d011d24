/* An interpreted frame is found by its frame pointer. While it is being made or taken down, that is
 * its caller's, and registers hold the rest. */
#include "base/bisect.h"
#include "runtime/java/vm.h"

enum {
	/* From the frame pointer. */
	RETURN_AT = 8,
	CALLER_SP_AT = -8,
	METHOD_AT = -24,
	BYTECODE_AT = -64,
	FRAME_BYTES = 72,

	/* DWARF's numbers. */
	SAVED_RETURN_REGISTER = 0, /* rax */
	METHOD_REGISTER = 3,	   /* rbx */
	PLACE_REGISTER = 13,	   /* the bytecode; in a call, the caller's stack pointer */

	MAX_CODELETS = 1024,
	MAX_DESCRIPTION = 32
};

/* push rax; push rbp; mov rbp, rsp */
static const char make_frame[] = { 0x50, 0x55, 0x48, (char)0x8b, (char)0xec };

/* Those that can run after "leave". */
static bool may_leave(const char *description)
{
	return (strstr(description, "return") && !strstr(description, "return entry")) ||
	       strstr(description, "exception") || strstr(description, "earlyret") ||
	       strstr(description, "goto") || strstr(description, "if");
}

void pd_java_read_codelets(struct pd_java_vm *vm, const struct pd_java_blob *interpreter)
{
	const struct pd_java_layout *at = &vm->layout;
	uint64_t queue = pd_java_number(vm, at->interpreter, 8);
	uint64_t start = pd_java_number(vm, queue + at->queue_buffer, 8);
	uint64_t end = start + pd_java_number(vm, queue + at->queue_end, 4);

	vm->codelets.count = 0;
	while (start < end && vm->codelets.count < MAX_CODELETS) {
		uint64_t offset = start - interpreter->code_start;
		uint64_t size =
			pd_java_field(interpreter->code, (int64_t)offset + at->codelet_size, 4);
		struct pd_java_codelet codelet = { .start = start, .end = start + size };
		char description[MAX_DESCRIPTION + 1] = "";
		const char *found;

		if (!size || offset > interpreter->code.len ||
		    size > interpreter->code.len - offset)
			break;
		pd_java_read(vm,
			     pd_java_field(interpreter->code,
					   (int64_t)offset + at->codelet_description, 8),
			     description, MAX_DESCRIPTION);
		codelet.is_entry = strstr(description, "method entry point");
		codelet.may_leave = may_leave(description);
		found = memmem(interpreter->code.ptr + offset, size, make_frame,
			       sizeof(make_frame));
		if (codelet.is_entry && found)
			codelet.frame_start = interpreter->code_start +
					      (found - interpreter->code.ptr) + sizeof(make_frame);
		pd_vec_push(&vm->codelets, codelet);
		start += size;
	}
}

static bool leaf_register(struct pd_walk *walk, unsigned number, uint64_t *value)
{
	return pd_walk_register(walk, walk->levels.count - 1, number, value);
}

/* The return address is on top of the stack, or in a register while the locals are pushed. */
static bool step_before_frame(struct pd_java_vm *vm, struct pd_walk *walk, struct pd_level *caller)
{
	const struct pd_level *here = pd_walk_last(walk);
	uint64_t top = 0, held = 0;
	bool on_top = pd_walk_read(walk, here->sp, &top) && pd_java_is_return(vm, top);
	bool is_held =
		leaf_register(walk, SAVED_RETURN_REGISTER, &held) && pd_java_is_return(vm, held);

	caller->pc = on_top ? top : held;
	caller->fp = here->fp;
	return (on_top != is_held || (on_top && top == held)) &&
	       leaf_register(walk, PLACE_REGISTER, &caller->sp);
}

static bool step_by_frame(struct pd_walk *walk, struct pd_level *caller)
{
	const struct pd_level *here = pd_walk_last(walk);

	return pd_walk_read(walk, here->fp + RETURN_AT, &caller->pc) &&
	       pd_walk_read(walk, here->fp, &caller->fp) &&
	       (here->sp < here->fp ? pd_walk_read(walk, here->fp + CALLER_SP_AT, &caller->sp)
				    : leaf_register(walk, PLACE_REGISTER, &caller->sp));
}

static bool set_index(struct pd_java_scope *scope, uint64_t bytecode)
{
	uint64_t index = bytecode - scope->method->code;

	if (index < scope->method->code_size)
		scope->index = (int32_t)index;
	return index < scope->method->code_size;
}

/* The frame's own bytecode pointer is that of its last call; a leaf's register is up to date. */
static bool read_frame(struct pd_java_vm *vm, struct pd_walk *walk,
		       const struct pd_java_codelet *codelet, struct pd_java_scope *scope)
{
	const struct pd_level *here = pd_walk_last(walk);
	uint64_t method, saved, current;

	if (here->fp < here->sp + FRAME_BYTES ||
	    !pd_walk_read(walk, here->fp + METHOD_AT, &method) ||
	    !pd_walk_read(walk, here->fp + BYTECODE_AT, &saved) ||
	    !(scope->method = pd_java_method_at(vm, method)))
		return false;
	if (!scope->method->code_size)
		return true;
	if (!set_index(scope, saved))
		return false;
	if (!here->interrupted ||
	    (leaf_register(walk, PLACE_REGISTER, &current) && set_index(scope, current)))
		return true;
	/* Else the frame pointer may be that of a caller already. */
	return !codelet->may_leave && !codelet->is_entry;
}

bool pd_java_step_interpreted(struct pd_java_vm *vm, struct pd_walk *walk, struct pd_level *caller,
			      struct pd_java_scope *scope)
{
	const struct pd_level *here = pd_walk_last(walk);
	size_t count = pd_vec_count_up_to(&vm->codelets, start, here->pc);
	const struct pd_java_codelet *codelet = count ? &vm->codelets.items[count - 1] : NULL;
	bool has_pointer;
	uint64_t method;

	if (!codelet)
		return false;
	has_pointer = codelet->frame_start && here->pc >= codelet->frame_start;
	if (codelet->is_entry && here->interrupted &&
	    (!has_pointer || here->fp - here->sp < FRAME_BYTES)) {
		if (!leaf_register(walk, METHOD_REGISTER, &method) ||
		    !(scope->method = pd_java_method_at(vm, method)))
			return false;
		return has_pointer ? step_by_frame(walk, caller)
				   : step_before_frame(vm, walk, caller);
	}
	if ((codelet->is_entry && !has_pointer) || !read_frame(vm, walk, codelet, scope)) {
		scope->method = NULL;
		return false;
	}
	return step_by_frame(walk, caller);
}
