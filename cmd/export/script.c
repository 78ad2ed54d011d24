/* The text of perf script, with the fields that it prints for "-F +pid,+cpu --ns". */
#include <inttypes.h>

#include "cli/output.h"
#include "cmd/export/formats.h"
#include "text/escape.h"
#include "text/writer.h"

struct script {
	bool warned_of_time;
	struct pd_stacks *stacks;
	PD_VEC(struct pd_str) line_by_frame;
	struct pd_arena lines;
	pd_weight exact_sum;
	struct pd_buf out, text, plain;
};

/* Bytes pass unchanged but for line ends. */
static void add_name(struct pd_buf *out, struct pd_str name)
{
	for (size_t i = 0; i < name.len; i++)
		pd_buf_add_char(out,
				name.ptr[i] == '\n' || name.ptr[i] == '\r' ? ' ' : name.ptr[i]);
}

/* Readers tell a frame's kind by perf's name for its object. */
static struct pd_str object_of(const struct pd_frame *frame)
{
	if (frame->mark == PD_MARK_INLINED)
		return PD_STR("inlined");
	if (frame->mark == PD_MARK_KERNEL)
		return PD_STR("[kernel.kallsyms]");
	if (frame->mark == PD_MARK_JIT)
		return PD_STR("/tmp/perf-0.map");
	return frame->object.len ? frame->object : PD_STR("[unknown]");
}

/* Named frames have no address left, so each gets 0. */
static struct pd_str line_of(struct script *script, uint32_t id)
{
	const struct pd_frame *frame = &script->stacks->frames.items[id];
	struct pd_str *line = pd_vec_at(&script->line_by_frame, id);
	struct pd_buf *text = &script->text;

	if (line->ptr)
		return *line;
	text->len = 0;
	pd_buf_printf(text, "\t%16s ", "0");
	add_name(text, frame->function.len ? frame->function : PD_STR("[unknown]"));
	pd_buf_add_text(text, " (");
	add_name(text, object_of(frame));
	pd_buf_add_text(text, ")\n");
	*line = (struct pd_str){ pd_arena_copy(&script->lines, text->ptr, text->len), text->len };
	return *line;
}

static void add_comm(struct script *script, struct pd_str comm)
{
	comm = pd_str_trim(comm);
	/* The line must pass for neither a comment nor a frame. */
	if (!comm.len || *comm.ptr == '#' || *comm.ptr == '\n')
		pd_buf_add_char(&script->out, '_');
	add_name(&script->out, comm);
}

static void add_column(struct pd_buf *out, const char *before, struct pd_str value,
		       const char *if_lacking)
{
	pd_buf_add_text(out, before);
	pd_buf_add_str(out, pd_str_is(value, "-") ? pd_str(if_lacking) : value);
}

/* As perf prints a tracepoint's arguments. pd's own fields say nothing to other readers. */
static void add_fields(struct script *script, struct pd_str fields)
{
	static const char *const own[] = {
		"ip=", "cut=", "jitmap=", "jitdump=", "uid=", "kernelbase=", (PD_MERGED_SAMPLES "=")
	};
	const char *separator = "";
	struct pd_str field;

	while (fields.len && pd_str_split(&fields, '\t', &field)) {
		size_t i = 0;

		while (i < PD_COUNT(own) && !pd_str_starts(field, own[i]))
			i++;
		if (i < PD_COUNT(own))
			continue;
		pd_str_skip(&field, "trace=");
		script->plain.len = 0;
		pd_unescape(&script->plain, field);
		pd_buf_add_text(&script->out, separator);
		add_name(&script->out, pd_buf_str(&script->plain));
		separator = " ";
	}
}

static void add_header(struct script *script, const struct pd_sample *sample, uint64_t period)
{
	struct pd_buf *out = &script->out;
	uint64_t cpu, time = 0;

	if (!pd_sample_nanoseconds(sample, &time) && !script->warned_of_time) {
		pd_warn("the input has samples with no time, so they are written with the time 0");
		script->warned_of_time = true;
	}
	if (!pd_str_is(sample->pid, "-"))
		add_column(out, " ", sample->pid, "");
	add_column(out, pd_str_is(sample->pid, "-") ? " " : "/", sample->tid, "0");
	if (pd_str_to_u64(sample->cpu, &cpu))
		pd_buf_printf(out, " [%03" PRIu64 "]", cpu);
	pd_buf_printf(out, " %5" PRIu64 ".%09" PRIu64 ": %10" PRIu64 " ", time / 1000000000,
		      time % 1000000000, period);
	add_name(out, pd_str_is(sample->event, "-") ? PD_STR("weight") : sample->event);
	pd_buf_add_text(out, ": ");
	add_fields(script, sample->fields);
	pd_buf_add_char(out, '\n');
}

static void forget_stacks(struct script *script)
{
	if (!pd_stacks_forget(script->stacks))
		return;
	pd_arena_release(&script->lines);
	script->line_by_frame.count = 0;
}

static void add_sample(struct script *script, const struct pd_sample *sample, pd_weight weight)
{
	uint64_t period = whole_units(&script->exact_sum, weight);
	bool folded = sample->format == PD_FORMAT_FOLDED;
	struct pd_stack stack;
	uint32_t id;

	if (!period)
		return; /* readers would count it as 1 */
	if (pd_stacks_are_large(script->stacks))
		forget_stacks(script);
	id = pd_stacks_add(script->stacks, sample, false);
	stack = script->stacks->stacks.items[id];
	script->plain.len = 0;
	if (folded && stack.depth)
		pd_buf_add_str(&script->plain,
			       script->stacks->frames.items[stack.frames[0]].function);
	else
		pd_unescape(&script->plain, sample->comm);
	add_comm(script, pd_buf_str(&script->plain));
	add_header(script, sample, period);
	for (size_t i = folded; i < stack.depth; i++)
		__builtin_prefetch(line_of(script, stack.frames[i]).ptr);
	for (size_t i = stack.depth; i > folded; i--)
		pd_buf_add_str(&script->out, line_of(script, stack.frames[i - 1]));
	pd_buf_add_char(&script->out, '\n');
	pd_flush_if_full(&script->out);
}

static void flush(void *script, int fd)
{
	(void)fd;
	pd_flush(&((struct script *)script)->out);
}

int export_script(char *const *paths, int count, struct pd_input_options options,
		  struct pd_profile *profile)
{
	struct script script = { .stacks = &profile->stacks };
	struct pd_sample sample;

	struct pd_input *input;

	pd_protect_terminal();
	options.accept_mixed_units = true;
	options.reader.context = &script;
	options.reader.before_read = flush;
	input = pd_input_open(paths, count, &options, &profile->totals);
	while (pd_input_next(input, &sample))
		for (uint32_t i = 0; i < sample.count; i++)
			add_sample(&script, &sample,
				   sample.weight / sample.count +
					   (i ? 0 : sample.weight % sample.count));
	/* As comments, which other readers pass over and pd reads back. */
	pd_add_losses(&script.out, "# ", &profile->totals.losses, "\n");
	for (enum pd_loss kind = 0; kind < PD_LOSS_KINDS; kind++)
		pd_write_loss(&script.out, kind, profile->totals.losses.counts[kind]);
	pd_flush(&script.out);

	pd_arena_release(&script.lines);
	free(script.line_by_frame.items);
	pd_buf_release(&script.out);
	pd_buf_release(&script.text);
	pd_buf_release(&script.plain);
	return pd_input_close(input);
}
