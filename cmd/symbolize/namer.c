#include "namer.h"

#include "causes.h"

enum {
	/* Fresh memory for a stack's whole text costs as much as joining its frames a few times. */
	USES_WORTH_KEEPING = 6
};

void namer_init(struct namer *namer, const struct settings *settings)
{
	*namer = (struct namer){
		.settings = settings,
		.files.settings = settings,
		.kernel = kernel_new(settings),
		.jit = jit_new(settings),
	};
}

void namer_refresh(struct namer *namer)
{
	jit_files_may_have_changed(namer->jit);
	namer->frames.outdated |= files_look_again(&namer->files);
}

static struct answer answer_for(const struct object *object, struct pd_buf *text)
{
	return (struct answer){
		.text = text,
		.object = object->kind == IN_FILE ? pd_str_basename(object->escaped)
						  : object->escaped,
		.mark = pd_object_mark(object->escaped),
	};
}

static enum outcome ask(struct namer *namer, const struct frame *frame, bool patient,
			const struct answer *answer)
{
	const struct object *object = frame->object;
	struct kernel_address in_kernel = { object->path, &object->id, object->base,
					    frame->offset };
	struct pd_str name = pd_str(object->path);

	switch (object->kind) {
	case IN_FILE:
		return files_answer(&namer->files, object->path, &object->id, frame->offset,
				    answer);
	case IN_KERNEL:
		return kernel_answer(namer->kernel, &in_kernel, !patient, answer);
	case IN_BPF:
		pd_str_skip(&name, "[bpf:");
		answer_add(answer, (struct pd_str){ name.ptr, name.len - 1 }, PD_STR(""), false);
		return NAMED;
	case IN_OTHER_MACHINE:
		return OTHER_MACHINE;
	default:
		return NO_MAPPING;
	}
}

static void add_offset(struct pd_buf *out, const struct frame *frame)
{
	pd_buf_add_char(out, '+');
	pd_buf_add_hex(out, frame->offset);
	pd_buf_add_char(out, ';');
}

/* False if the answer is not to be had yet. */
static bool look_up(struct namer *namer, struct frame *frame, bool patient)
{
	struct answer answer = answer_for(frame->object, &namer->scratch);
	enum outcome outcome;

	namer->scratch.len = 0;
	outcome = ask(namer, frame, patient, &answer);
	if (outcome == LATER)
		return false;
	if (outcome != NAMED) {
		add_offset(&namer->scratch, frame);
		frame->gap = gaps_get(&namer->gaps, frame->object->escaped, outcome);
	}
	frames_set_text(&namer->frames, frame, pd_buf_str(&namer->scratch));
	return true;
}

struct stack *namer_stack_of(struct namer *namer, const struct pd_sample *sample)
{
	struct pd_str base;

	return frames_of_stack(&namer->frames, sample->stack,
			       sample->fields.len && pd_sample_field(sample, "kernelbase", &base)
				       ? kernel_base_parse(base)
				       : BASE_TEXT);
}

void namer_prepare(struct namer *namer, struct stack *stack)
{
	for (uint32_t i = 0; !stack->prepared && i < stack->depth; i++)
		if (!stack->frames[i]->text.len && stack->frames[i]->object->kind != IN_JIT)
			look_up(namer, stack->frames[i], true);
	stack->prepared = true;
}

/* The state of one line while it is written. */
struct line {
	const struct pd_sample *sample;
	struct pd_buf *out;
	bool patient, has_jit;
	const struct object *raw_object; /* of the frame before, if that stayed raw */
	struct gap *last_gap;		 /* likewise */
};

static void add_unnamed(struct namer *namer, struct line *line, const struct object *object,
			struct pd_str offset, struct gap *gap)
{
	if (line->raw_object != object)
		pd_buf_add_str(line->out, object->raw);
	pd_buf_add_str(line->out, offset);
	if (gap != line->last_gap)
		pd_vec_push(&namer->found, gap);
	line->raw_object = object;
	line->last_gap = gap;
}

/* Its name depends on the process and the time, so it is looked up for each sample. */
static bool add_jit_frame(struct namer *namer, struct line *line, const struct frame *frame)
{
	struct answer answer = { line->out, frame->object->escaped, PD_MARK_JIT };
	struct pd_buf *text = &namer->scratch;
	enum outcome outcome;
	struct gap *gap;

	if (!line->has_jit)
		jit_begin_sample(namer->jit, line->sample);
	line->has_jit = true;
	outcome = jit_answer(namer->jit, frame->offset, line->patient, &answer);
	if (outcome == NAMED || outcome == LATER) {
		line->raw_object = NULL;
		line->last_gap = NULL;
		return outcome == NAMED;
	}
	text->len = 0;
	pd_buf_add_text(text, "[jit] of ");
	pd_buf_add_str(text, line->sample->comm);
	gap = gaps_get(&namer->gaps, pd_buf_str(text), outcome);
	text->len = 0;
	add_offset(text, frame);
	add_unnamed(namer, line, frame->object, pd_buf_str(text), gap);
	return true;
}

static bool add_frame(struct namer *namer, struct line *line, struct frame *frame)
{
	if (!frame->text.len) {
		if (frame->object->kind == IN_JIT)
			return add_jit_frame(namer, line, frame);
		if (!look_up(namer, frame, line->patient))
			return false;
	}
	if (frame->gap) {
		add_unnamed(namer, line, frame->object, frame->text, frame->gap);
	} else {
		pd_buf_add_str(line->out, frame->text);
		line->raw_object = NULL;
		line->last_gap = NULL;
	}
	return true;
}

static bool add_stack(struct namer *namer, struct line *line, struct stack *stack,
		      struct named_stack *named)
{
	struct pd_buf *out = line->out;
	size_t start = out->len;

	namer->found.count = 0;
	if (stack->truncated)
		pd_buf_add_text(out, PD_TRUNCATED ";");
	for (uint32_t i = 0; i < stack->depth; i++)
		if (!add_frame(namer, line, stack->frames[i]))
			return false;
	out->len--; /* the last semicolon */
	*named = (struct named_stack){
		.text = { out->ptr + start, out->len - start },
		.ip = stack->frames[stack->depth - 1]->ip,
		.gaps = namer->found.items,
		.gap_count = namer->found.count,
		.leaf_gap = line->last_gap,
	};
	if (!line->has_jit && stack->uses < USES_WORTH_KEEPING &&
	    ++stack->uses == USES_WORTH_KEEPING)
		frames_keep_named(&namer->frames, stack, named);
	return true;
}

/* It is laid at the door of the outermost frame that was found. */
static struct gap *gap_of_cut(struct namer *namer, const struct pd_sample *sample,
			      const struct frame *outermost)
{
	struct pd_str word = PD_STR("");
	struct pd_named_frame named;

	pd_sample_field(sample, "cut", &word);
	if (outermost->object)
		return gaps_get(&namer->gaps, outermost->object->escaped, cause_of_cut(word));
	pd_named_frame_parse(outermost->text, &named);
	return gaps_get(&namer->gaps, named.object.len ? named.object : PD_STR("[unknown]"),
			cause_of_cut(word));
}

bool namer_write(struct namer *namer, const struct pd_sample *sample, struct stack *stack,
		 bool patient, struct pd_buf *out)
{
	struct line line = { .sample = sample, .out = out, .patient = patient };
	struct pd_str fields = pd_str_between(sample->stack.ptr + sample->stack.len,
					      sample->text.ptr + sample->text.len);
	struct named_stack named;
	size_t start = out->len;
	struct pd_str ip;

	pd_buf_add_str(out, pd_str_between(sample->text.ptr, sample->stack.ptr));
	if (stack->kept) {
		named = *stack_as_kept(stack);
		pd_buf_add_str(out, named.text);
	} else if (!add_stack(namer, &line, stack, &named)) {
		out->len = start;
		return false;
	}
	pd_buf_add_str(out, fields);
	if (!fields.len || !pd_sample_field(sample, "ip", &ip))
		pd_buf_add_str(out, named.ip);
	pd_buf_add_char(out, '\n');
	gaps_count(&namer->gaps, sample, named.gaps, named.gap_count, named.leaf_gap,
		   stack->truncated ? gap_of_cut(namer, sample, stack->frames[0]) : NULL);
	return true;
}
