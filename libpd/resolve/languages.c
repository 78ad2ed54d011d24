#include "resolve/languages.h"

#include "runtime/processes.h"

static bool is_older(struct pd_runtimes *runtimes, pid_t pid, uint64_t time)
{
	const struct pd_interpreter *interpreter = pd_runtimes_get(runtimes, pid);

	return !interpreter || interpreter->mapped <= time;
}

void pd_languages_map(struct pd_machine *machine, struct pd_process *process,
		      struct pd_object *object, const struct pd_perf_mmap *mmap, uint64_t time)
{
	struct pd_runtimes *runtimes = machine->options->runtimes;
	const struct pd_interpreter *interpreter =
		runtimes && object ? pd_runtimes_examine(runtimes, object, mmap, time) : NULL;

	if (interpreter && process && !process->runtime_state)
		process->interpreter = interpreter;
	if (interpreter && is_older(runtimes, mmap->pid, time))
		pd_runtimes_set(runtimes, mmap->pid, interpreter);
}

void pd_languages_fork(struct pd_machine *machine, struct pd_process *process,
		       const struct pd_perf_task *fork, uint64_t time)
{
	struct pd_runtimes *runtimes = machine->options->runtimes;

	if (runtimes && fork->pid != fork->parent_pid && is_older(runtimes, fork->pid, time))
		pd_runtimes_set(runtimes, fork->pid,
				process ? process->interpreter
					: pd_runtimes_get(runtimes, fork->parent_pid));
}

void pd_languages_end(struct pd_machine *machine, pid_t pid, uint64_t time)
{
	struct pd_runtimes *runtimes = machine->options->runtimes;

	if (runtimes && is_older(runtimes, pid, time))
		pd_runtimes_set(runtimes, pid, NULL);
}

static const struct pd_image *image_of(void *images, const struct pd_known_code *code)
{
	return pd_images_get_known(images, code);
}

static bool is_jit(const struct pd_image *image)
{
	return image->kind == PD_IMAGE_JIT;
}

static bool may_read(struct pd_runtimes *runtimes, struct pd_process *process, pid_t tid)
{
	if (!process->is_readable &&
	    !pd_runtimes_may_read(runtimes, process->interpreter, process->pid, tid)) {
		process->interpreter = NULL;
		pd_runtimes_set(runtimes, process->pid, NULL);
		return false;
	}
	return process->is_readable = true;
}

void pd_languages_prepare(struct pd_stack_builder *builder, const struct pd_perf_sample *sample,
			  struct pd_unwind_input *input)
{
	struct pd_process *process = builder->process;
	const struct pd_resolver_options *options = builder->machine->options;
	const struct pd_runtime *runtime =
		process->interpreter ? process->interpreter->runtime : NULL;
	struct pd_error err;

	if (runtime && runtime->prepare && builder->captured.len >= sizeof(uint64_t))
		runtime->prepare(builder->captured, input);
	/* Until there is generated code, the runtime may not have set itself up. */
	if (!runtime || !runtime->begin || !process->jit ||
	    !may_read(options->runtimes, process, sample->tid))
		return;
	if (runtime->begin(process->interpreter, &process->runtime_state, sample, &err) < 0)
		options->warn("process %d: %s", process->pid, err.text);
	input->jit = &runtime->steps;
	input->jit_state = process->runtime_state;
}

static void add_runtime_frames(struct pd_stack_builder *builder, struct pd_resolved *sample)
{
	const struct pd_interpreter *interpreter = builder->process->interpreter;
	struct pd_known_code unread = { interpreter->runtime->language, PD_STR(PD_UNREAD),
					PD_STR("") };
	pd_locations native = builder->frames;
	struct pd_merge merge = {
		.sample = sample->parsed,
		.native = native.items + sample->kernel_depth,
		.count = native.count - sample->kernel_depth,
		.is_cut = sample->cut,
		.captured = builder->captured,
		.state = builder->process->runtime_state,
		.out = &builder->frames,
		.gap = &pd_gap_image,
		.unread = pd_images_get_known(&builder->machine->images, &unread),
		.image_of = image_of,
		.is_jit = is_jit,
		.context = &builder->machine->images,
	};

	if (!interpreter->runtime->merge || (interpreter->runtime->begin && !merge.state))
		return;
	builder->frames = builder->spare_frames;
	builder->spare_frames = native;
	builder->frames.count = 0;
	for (size_t i = 0; i < sample->kernel_depth; i++)
		pd_vec_push(&builder->frames, native.items[i]);
	interpreter->runtime->merge(interpreter, &merge);
	sample->unread = merge.unread;
}

/* Leaves builder->jit set only if pd-symbolize may yet find a name. */
static void settle_jit_names(struct pd_stack_builder *builder, const struct pd_resolved *sample)
{
	bool has_absent = false;

	for (size_t i = sample->kernel_depth; i < builder->frames.count; i++) {
		struct pd_location *frame = &builder->frames.items[i];
		struct pd_known_code code = { .language = PD_ANY_JIT };

		if (frame->image->kind != PD_IMAGE_JIT)
			continue;
		switch (pd_jit_find(builder->jit, frame->offset, sample->time, &code.name)) {
		case PD_JIT_FOUND:
			frame->image = pd_images_get_known(&builder->machine->images, &code);
			break;
		case PD_JIT_AMBIGUOUS:
			builder->jit_is_reused = true;
			break;
		default:
			has_absent = true;
		}
	}
	if (!has_absent)
		builder->jit = NULL;
}

void pd_languages_add(struct pd_stack_builder *builder, struct pd_resolved *sample)
{
	if (builder->process->interpreter && builder->frames.count > sample->kernel_depth &&
	    sample->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN &&
	    (builder->captured.ptr ? builder->process->interpreter->layout != NULL
				   : may_read(builder->machine->options->runtimes, builder->process,
					      sample->tid)))
		add_runtime_frames(builder, sample);
	if (builder->jit)
		settle_jit_names(builder, sample);
}
