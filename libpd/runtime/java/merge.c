#include "runtime/java/vm.h"

static void add_marker(const struct pd_merge *merge, const struct pd_image *marker)
{
	if (!merge->out->count || merge->out->items[merge->out->count - 1].image != marker)
		pd_vec_push(merge->out, (struct pd_location){ .image = marker });
}

/* The innermost keeps the address, so that perf still sees the frame. */
static void add_scopes(const struct pd_java_vm *vm, const struct pd_merge *merge,
		       const struct pd_java_scopes *scopes, uint64_t address)
{
	for (size_t i = scopes->count; i--; address = 0) {
		struct pd_java_method *method = scopes->all[i].method;

		if (!method) {
			add_marker(merge, merge->unread);
			continue;
		}
		if (!method->image)
			method->image = merge->image_of(
				merge->context,
				&(struct pd_known_code){ PD_JAVA, method->name, method->file });
		pd_vec_push(merge->out,
			    (struct pd_location){ address, pd_java_line(vm, scopes->all[i]),
						  method->image });
	}
}

static void add_generated(struct pd_java_vm *vm, const struct pd_merge *merge,
			  struct pd_location frame, const struct pd_java_step *step)
{
	struct pd_java_blob *blob = pd_java_blob_at(vm, step->pc);
	struct pd_java_scopes scopes;

	/* A perf map may yet name it. */
	if (!blob && (!vm->is_gone || !vm->has_compiled || vm->keeps_frame_pointers)) {
		pd_vec_push(merge->out, frame);
	} else if (!blob || (blob->kind == PD_BLOB_INTERPRETER && !step->interpreted.method &&
			     vm->is_gone)) {
		add_marker(merge, merge->unread);
	} else if (blob->kind == PD_BLOB_COMPILED) {
		pd_java_find_scopes(vm, blob, step->original_pc, &scopes);
		add_scopes(vm, merge, &scopes, frame.address);
	} else if (step->interpreted.method) {
		scopes.count = 1;
		scopes.all[0] = step->interpreted;
		add_scopes(vm, merge, &scopes, frame.address);
	} else {
		frame.image = merge->image_of(
			merge->context, &(struct pd_known_code){ PD_ANY_JIT,
								 step->pc == vm->call_stub_return
									 ? PD_STR("call_stub")
									 : blob->name,
								 PD_STR("") });
		pd_vec_push(merge->out, frame);
	}
}

/* The steps are those of the first frames; the rest came from the kernel's chain. */
static void merge_frames(const struct pd_interpreter *interpreter, const struct pd_merge *merge)
{
	struct pd_java_vm *vm = merge->state;
	size_t next = 0;

	(void)interpreter;
	for (const struct pd_location *frame = merge->native; frame < merge->native + merge->count;
	     frame++) {
		struct pd_java_step step = { .pc = frame->address, .original_pc = frame->address };

		if (!merge->is_jit(frame->image)) {
			pd_vec_push(merge->out, *frame);
			continue;
		}
		if (next < vm->steps.count && frame->address - vm->steps.items[next].pc <= 1)
			step = vm->steps.items[next++];
		add_generated(vm, merge, *frame, &step);
	}
}

static bool may_be_in(struct pd_str path)
{
	return pd_str_starts(pd_str_basename(path), "libjvm.so");
}

static int begin(const struct pd_interpreter *interpreter, void **state,
		 const struct pd_perf_sample *sample, struct pd_error *err)
{
	if (!*state)
		*state = pd_java_open(interpreter);
	return pd_java_begin(*state, sample, err);
}

static void close_vm(void *vm)
{
	pd_java_close(vm);
}

const struct pd_runtime pd_java = { PD_JAVA,
				    "Java",
				    may_be_in,
				    pd_java_examine,
				    .merge = merge_frames,
				    .begin = begin,
				    .steps = { pd_java_step, pd_java_frame_pointer },
				    .close = close_vm };
