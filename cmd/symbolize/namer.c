#include "namer.h"

#include "causes.h"
#include "cli/output.h"
#include "symbols/known.h"
#include "text/escape.h"

enum {
	/* Fresh memory for a stack's whole text costs as much as joining its frames a few times. */
	USES_WORTH_KEEPING = 6
};

void namer_init(struct namer *namer, const struct pd_naming *settings)
{
	struct pd_error err;

	*namer = (struct namer){
		.settings = settings,
		.files.settings = settings,
		.kernel = pd_kernel_names_new(settings, &err),
		.jit = jit_new(settings),
	};
	if (!namer->kernel)
		pd_die("%s", err.text);
}

void namer_refresh(struct namer *namer)
{
	jit_files_may_have_changed(namer->jit);
	namer->frames.outdated |= pd_files_look_again(&namer->files);
}

static struct pd_answer answer_for(const struct pd_cached_object *object, struct pd_buf *text)
{
	return (struct pd_answer){
		.text = text,
		.object = object->kind == PD_IN_FILE ? pd_str_basename(object->escaped)
						     : object->escaped,
		.mark = pd_object_mark(object->escaped),
	};
}

static enum pd_outcome ask(struct namer *namer, const struct pd_cached_frame *frame, bool patient,
			   const struct pd_answer *answer)
{
	const struct pd_cached_object *object = frame->object;
	struct pd_kernel_address in_kernel = { object->path, &object->id, object->base,
					       frame->offset };
	struct pd_str name = pd_str(object->path);

	switch (object->kind) {
	case PD_IN_FILE:
		return pd_files_answer(&namer->files, object->path, &object->id, frame->offset,
				       answer);
	case PD_IN_KERNEL:
		return pd_kernel_names_answer(namer->kernel, &in_kernel, !patient, answer);
	case PD_IN_BPF:
		pd_str_skip(&name, "[bpf:");
		pd_answer_add(answer, (struct pd_str){ name.ptr, name.len - 1 }, PD_STR(""), false);
		return PD_NAMED;
	case PD_IN_KNOWN_CODE:
		pd_answer_add_known(answer->text, &object->known, frame->offset, namer->settings);
		return PD_NAMED;
	case PD_IN_OTHER_MACHINE:
		return PD_OTHER_MACHINE;
	default:
		return PD_NO_MAPPING;
	}
}

static void add_offset(struct pd_buf *out, const struct pd_cached_frame *frame)
{
	pd_buf_add_char(out, '+');
	pd_buf_add_hex(out, frame->offset);
	pd_buf_add_char(out, ';');
}

/* False if the answer is not to be had yet. */
static bool look_up(struct namer *namer, struct pd_cached_frame *frame, bool patient)
{
	struct pd_answer answer = answer_for(frame->object, &namer->scratch);
	enum pd_outcome outcome;

	namer->scratch.len = 0;
	outcome = ask(namer, frame, patient, &answer);
	if (outcome == PD_LATER)
		return false;
	if (outcome != PD_NAMED) {
		add_offset(&namer->scratch, frame);
		frame->reason = missing_reason(&namer->missing, frame->object->escaped, outcome);
	}
	pd_stack_cache_set_text(&namer->frames, frame, pd_buf_str(&namer->scratch));
	return true;
}

struct pd_cached_stack *namer_stack_of(struct namer *namer, const struct pd_sample *sample)
{
	struct pd_str base;

	return pd_stack_cache_get(&namer->frames, sample->stack,
				  sample->fields.len && pd_sample_field(sample, "kernelbase", &base)
					  ? pd_kernel_base_parse(base)
					  : PD_BASE_TEXT);
}

void namer_prepare(struct namer *namer, struct pd_cached_stack *stack)
{
	for (uint32_t i = 0; !stack->prepared && i < stack->depth; i++)
		if (!stack->frames[i]->text.len && stack->frames[i]->object->kind != PD_IN_JIT)
			look_up(namer, stack->frames[i], true);
	stack->prepared = true;
}

/* The state of one line while it is written. */
struct line {
	const struct pd_sample *sample;
	struct pd_buf *out;
	bool patient, has_jit;
	const struct pd_cached_object *raw_object; /* of the frame before, if that stayed raw */
	struct pd_reason *last_reason;		   /* likewise */
};

static void add_unnamed(struct namer *namer, struct line *line,
			const struct pd_cached_object *object, struct pd_str offset,
			struct pd_reason *reason)
{
	if (line->raw_object != object)
		pd_buf_add_str(line->out, object->raw);
	pd_buf_add_str(line->out, offset);
	if (reason != line->last_reason)
		pd_vec_push(&namer->found, reason);
	line->raw_object = object;
	line->last_reason = reason;
}

/* Its name depends on the process and the time, so it is looked up for each sample. */
static bool add_jit_frame(struct namer *namer, struct line *line,
			  const struct pd_cached_frame *frame)
{
	struct pd_answer answer = { line->out, frame->object->escaped, PD_MARK_JIT };
	struct pd_buf *text = &namer->scratch;
	enum pd_outcome outcome;
	struct pd_reason *reason;

	if (!line->has_jit)
		jit_begin_sample(namer->jit, line->sample);
	line->has_jit = true;
	outcome = jit_answer(namer->jit, frame->offset, line->patient, &answer);
	if (outcome == PD_NAMED || outcome == PD_LATER) {
		line->raw_object = NULL;
		line->last_reason = NULL;
		return outcome == PD_NAMED;
	}
	text->len = 0;
	pd_buf_add_text(text, "[jit] of ");
	pd_buf_add_str(text, line->sample->comm);
	reason = missing_reason(&namer->missing, pd_buf_str(text),
				cause_for_runtime(outcome, line->sample));
	text->len = 0;
	add_offset(text, frame);
	add_unnamed(namer, line, frame->object, pd_buf_str(text), reason);
	return true;
}

static bool add_frame(struct namer *namer, struct line *line, struct pd_cached_frame *frame)
{
	if (!frame->text.len) {
		if (frame->object->kind == PD_IN_JIT)
			return add_jit_frame(namer, line, frame);
		if (!look_up(namer, frame, line->patient))
			return false;
	}
	if (frame->reason) {
		add_unnamed(namer, line, frame->object, frame->text, frame->reason);
	} else {
		pd_buf_add_str(line->out, frame->text);
		line->raw_object = NULL;
		line->last_reason = NULL;
	}
	return true;
}

static bool is_language_frame(const struct pd_cached_frame *frame)
{
	return frame->object && frame->object->kind == PD_IN_KNOWN_CODE &&
	       frame->object->known.language;
}

static struct pd_reason *blame(struct namer *namer, const struct pd_cached_frame *frame,
			       enum pd_outcome cause)
{
	struct pd_named_frame named;

	if (frame->object && frame->object->kind == PD_IN_KNOWN_CODE)
		return missing_reason(&namer->missing, PD_STR("[jit]"), cause);
	if (frame->object)
		return missing_reason(&namer->missing, frame->object->escaped, cause);
	pd_named_frame_parse(frame->text, &named);
	return missing_reason(&namer->missing,
			      named.object.len ? named.object : PD_STR("[unknown]"), cause);
}

static bool has(struct pd_str text, const char *part)
{
	return text.len && memmem(text.ptr, text.len, part, strlen(part));
}

/* A stack in which every frame has a name may still lack those of its language. */
static void check_language(struct namer *namer, const struct pd_cached_stack *stack,
			   struct pd_str text)
{
	const struct pd_cached_frame *evaluator = NULL;

	for (uint32_t i = 0; i < stack->depth; i++) {
		const struct pd_cached_frame *frame = stack->frames[i];

		if (is_language_frame(frame) && pd_str_is(frame->object->known.name, PD_UNREAD))
			pd_vec_push(&namer->found, blame(namer, frame, PD_RUNTIME_UNREAD));
		if (namer->settings->explain && has(frame->text, "`_PyEval_EvalFrameDefault"))
			evaluator = frame;
	}
	if (evaluator && !has(text, "[jit]"))
		pd_vec_push(&namer->found, blame(namer, evaluator, PD_PYTHON_MISSING));
}

static bool add_stack(struct namer *namer, struct line *line, struct pd_cached_stack *stack,
		      struct pd_named_stack *named)
{
	struct pd_buf *out = line->out;
	size_t start = out->len;

	namer->found.count = 0;
	if (stack->truncated)
		pd_buf_add_text(out, PD_TRUNCATED ";");
	for (uint32_t i = 0; i < stack->depth; i++) {
		if (!add_frame(namer, line, stack->frames[i]))
			return false;
		if (i && !stack->frames[i - 1]->object &&
		    pd_str_is(stack->frames[i - 1]->text, PD_GAP ";") &&
		    !(stack->truncated && i > 1 && is_language_frame(stack->frames[i - 2])))
			pd_vec_push(&namer->found,
				    blame(namer, stack->frames[i], PD_UNPROVEN_CALLER));
	}
	out->len--; /* the last semicolon */
	check_language(namer, stack, (struct pd_str){ out->ptr + start, out->len - start });
	*named = (struct pd_named_stack){
		.text = { out->ptr + start, out->len - start },
		.ip = stack->frames[stack->depth - 1]->ip,
		.reasons = namer->found.items,
		.reason_count = namer->found.count,
		.leaf_reason = line->last_reason,
	};
	if (!line->has_jit && stack->uses < USES_WORTH_KEEPING &&
	    ++stack->uses == USES_WORTH_KEEPING)
		pd_stack_cache_keep_named(&namer->frames, stack, named);
	return true;
}

/* The outermost frame that was found gets the blame. */
static struct pd_reason *reason_of_cut(struct namer *namer, const struct pd_sample *sample,
				       const struct pd_cached_frame *outermost)
{
	enum pd_code_kind kind = outermost->object ? outermost->object->kind : PD_NOWHERE;
	const struct pd_reason *last = namer->last_cut;
	struct pd_str word = PD_STR("");
	enum pd_outcome cause;

	pd_sample_field(sample, "cut", &word);
	cause = cause_of_cut(word);
	if ((kind == PD_IN_JIT ||
	     (kind == PD_IN_KNOWN_CODE && !outermost->object->known.language)) &&
	    (cause == PD_ROOTLESS + PD_CUT_NO_RULE ||
	     cause == PD_ROOTLESS + PD_CUT_NO_FRAME_POINTER))
		cause = cause_for_runtime(PD_JIT_ROOTLESS, sample);
	if (!last || last->cause != cause || !outermost->object ||
	    !pd_str_equal(last->object, outermost->object->escaped))
		namer->last_cut = blame(namer, outermost, cause);
	return namer->last_cut;
}

/* The sample has an ip= field, so it has been named before. */
static void note_named_input(struct namer *namer, const struct pd_sample *sample)
{
	struct pd_str rest = sample->stack, text;
	struct pd_named_frame frame;

	while (!namer->has_lines && pd_str_split(&rest, ';', &text)) {
		pd_named_frame_parse(text, &frame);
		namer->has_lines = frame.source.len;
		namer->was_named |= frame.object.len != 0;
	}
}

void namer_warn(const struct namer *namer)
{
	if (namer->was_named && !namer->has_lines)
		pd_warn("--lines can add nothing to frames that are named already, as they have lost their "
			"addresses; give it the output of pd-record or pd-decode");
}

static void add_place(struct namer *namer, struct pd_str text, struct pd_buf *out)
{
	struct pd_raw_frame raw;
	struct pd_build_id id;
	bool named = false;

	namer->scratch.len = 0;
	if (pd_raw_frame_parse(text, &raw) && pd_build_id_parse(raw.build_id, &id) &&
	    (pd_str_is(raw.object, "[kernel]") || pd_str_starts(raw.object, "[module:"))) {
		char *object = pd_strndup(raw.object.ptr, raw.object.len);

		named = pd_kernel_names_locate(
			namer->kernel,
			&(struct pd_kernel_address){ object, &id, PD_BASE_TEXT, raw.offset },
			&namer->scratch);
		free(object);
	}
	if (named)
		pd_escape(out, pd_buf_str(&namer->scratch));
	else
		pd_buf_add_str(out, text);
}

/* A tracepoint's KEY_name= may be a raw frame in the kernel. */
static void add_fields(struct namer *namer, struct pd_str fields, struct pd_buf *out)
{
	static const char mark[] = "_name=[";
	const char *end = fields.ptr + fields.len, *value;

	while (fields.len && (value = memmem(fields.ptr, fields.len, mark, strlen(mark)))) {
		value += strlen(mark) - 1;
		pd_buf_add_str(out, pd_str_between(fields.ptr, value));
		fields = pd_str_between(memchr(value, '\t', end - value) ?: end, end);
		add_place(namer, pd_str_between(value, fields.ptr), out);
	}
	pd_buf_add_str(out, fields);
}

bool namer_write(struct namer *namer, const struct pd_sample *sample, struct pd_cached_stack *stack,
		 bool patient, struct pd_buf *out)
{
	struct line line = { .sample = sample, .out = out, .patient = patient };
	struct pd_str fields = pd_str_between(sample->stack.ptr + sample->stack.len,
					      sample->text.ptr + sample->text.len);
	struct pd_named_stack named;
	size_t start = out->len;
	struct pd_str ip;

	pd_buf_add_str(out, pd_str_between(sample->text.ptr, sample->stack.ptr));
	if (stack->kept) {
		named = *pd_stack_as_kept(stack);
		pd_buf_add_str(out, named.text);
	} else if (!add_stack(namer, &line, stack, &named)) {
		out->len = start;
		return false;
	}
	add_fields(namer, fields, out);
	if (!fields.len || !pd_sample_field(sample, "ip", &ip))
		pd_buf_add_str(out, named.ip);
	else if (namer->settings->lines)
		note_named_input(namer, sample);
	pd_buf_add_char(out, '\n');
	missing_count(&namer->missing, sample, named.reasons, named.reason_count, named.leaf_reason,
		      stack->truncated ? reason_of_cut(namer, sample, stack->frames[0]) : NULL);
	return true;
}
