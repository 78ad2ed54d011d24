#include "cli/output.h"
#include "profile/folded.h"
#include "profile/options.h"

enum {
	SAMPLES = PD_LONG_ONLY,
	PID,
	TID,
	NO_COMM,
	EVENT_FILTER,
	OBJECTS,
	PLAIN,
	PREFIX,
	KERNEL,
	JIT,
	ALL,
	ADDRS
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Sum a sample stream, folded stacks or perf script text into folded stacks.",
	.example = "pd-fold perf.data > out.folded",
	.options =
		(const struct pd_option[]){
			{ SAMPLES, "samples", NULL, "count samples instead of summing weights" },
			{ PID, "pid", NULL, "keep processes apart, as comm-PID" },
			{ TID, "tid", NULL, "keep threads apart, as comm-PID/TID" },
			{ NO_COMM, "no-comm", NULL, "leave the command out of each stack" },
			{ 'e', "event", "EVENT", "take this event (default: the first)" },
			{ EVENT_FILTER, "event-filter", "EVENT", "the same as --event" },
			PD_VIEW_OPTIONS,
			{ OBJECTS, "objects", NULL,
			  "keep each frame's object, as object`function" },
			{ PLAIN, "plain", NULL, "drop the marks _[k], _[j] and _[i]" },
			{ PREFIX, "prefix", "NAME", "add a root frame, such as the host's name" },
			{ ADDRS, "addrs", NULL, "show the address of frames that have no name" },
			{ KERNEL, "kernel", NULL, "in perf script text, mark kernel frames _[k]" },
			{ JIT, "jit", NULL, "in perf script text, mark JIT frames _[j]" },
			{ ALL, "all", NULL, "both --kernel and --jit" },
			{ 0 },
		},
};

struct style {
	const char *prefix; /* a root frame above all others, or NULL */
	bool count_samples, no_comm, pid, tid, objects, plain;
};

static void parse_options(int argc, char **argv, struct style *style,
			  struct pd_input_options *input, struct pd_profile *profile)
{
	struct pd_script_style *script = &input->reader.script_style;
	int key;

	script->no_kernel_marks = script->no_jit_marks = script->no_inlined_marks = true;
	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		style->count_samples |= key == SAMPLES;
		style->pid |= key == PID;
		style->tid |= key == TID;
		style->no_comm |= key == NO_COMM;
		style->objects |= key == OBJECTS;
		style->plain |= key == PLAIN;
		script->addresses |= key == ADDRS;
		script->no_kernel_marks &= key != KERNEL && key != ALL;
		script->no_jit_marks &= key != JIT && key != ALL;
		pd_view_option(key == EVENT_FILTER ? 'e' : key, input, profile);
		script->no_inlined_marks &= key != PD_OPTION_NO_INLINE;
		if (key == PREFIX && !*optarg)
			pd_usage_error("--prefix takes a name, not an empty string");
		if (key == PREFIX)
			style->prefix = optarg;
	}
}

/* Say so if the input lacks what an option needs. */
static bool warn_of_idle_option(const struct style *style, const struct pd_sample *sample,
				const char *file)
{
	const char *option = style->count_samples ? "--samples"
			     : style->tid	  ? "--tid"
			     : style->pid	  ? "--pid"
			     : style->no_comm	  ? "--no-comm"
						  : NULL;

	if (option && sample->format == PD_FORMAT_FOLDED) {
		pd_warn("%s: %s has no effect on stacks that are already folded", file, option);
		return true;
	}
	if (style->pid && !style->tid && sample->format == PD_FORMAT_SCRIPT &&
	    pd_str_is(sample->pid, "-")) {
		pd_warn("%s: the text has no process ids for --pid; use perf script -F +pid", file);
		return true;
	}
	return false;
}

static void add_id(struct pd_buf *out, const char *before, struct pd_str id)
{
	pd_buf_add_text(out, before);
	pd_buf_add_str(out, pd_str_is(id, "-") ? PD_STR("?") : id);
}

/* "comm-PID" or "comm-PID/TID", to stand for the command. */
static struct pd_str name_task(struct pd_buf *task, const struct style *style,
			       const struct pd_sample *sample)
{
	task->len = 0;
	if (!style->no_comm)
		pd_buf_add_str(task, sample->comm);
	add_id(task, style->no_comm ? "" : "-", sample->pid);
	if (style->tid)
		add_id(task, "/", sample->tid);
	return pd_buf_str(task);
}

static void print(const struct pd_profile *profile, const struct style *style,
		  struct pd_folded *folded)
{
	uint32_t *name_by_frame = pd_alloc(profile->stacks.frames.count, sizeof(*name_by_frame));
	struct pd_frame frame = { .function = pd_str(style->prefix ?: "") };
	uint32_t prefix = pd_folded_name(folded, &frame, false);

	for (size_t id = 0; id < profile->stacks.frames.count; id++) {
		frame = profile->stacks.frames.items[id];
		frame.mark = style->plain ? PD_MARK_NONE : frame.mark;
		name_by_frame[id] = pd_folded_name(folded, &frame,
						   frame.folded || (style->objects && !frame.raw));
	}
	for (size_t id = 0; id < profile->entries.count; id++) {
		struct pd_stack stack = pd_entry_stack(profile, id);
		uint32_t *names = pd_folded_add(folded, stack.depth + !!style->prefix, 0,
						profile->entries.items[id].weight);

		if (style->prefix)
			*names++ = prefix;
		for (size_t i = 0; i < stack.depth; i++)
			names[i] = name_by_frame[stack.frames[i]];
	}
	pd_folded_print(folded);
	free(name_by_frame);
}

int main(int argc, char **argv)
{
	struct pd_input_options options = { .one_event = true, .sums_only = true };
	struct pd_profile profile = { 0 };
	struct pd_folded folded = { 0 };
	struct pd_buf task = { 0 };
	struct style style = { 0 };
	struct pd_sample sample;
	struct pd_input *input;
	bool warned = false;
	int status;

	parse_options(argc, argv, &style, &options, &profile);
	profile.commands =
		style.no_comm && !style.pid && !style.tid ? PD_NO_COMMANDS : PD_ALL_COMMANDS;
	profile.stacks.raw_offsets = options.reader.script_style.addresses;
	options.accept_mixed_units = style.count_samples;
	input = pd_input_open(argv + optind, argc - optind, &options, &profile.totals);
	while (pd_input_next(input, &sample)) {
		warned = warned || warn_of_idle_option(&style, &sample, pd_input_name(input));
		folded.keep_leaf_blanks |= sample.format == PD_FORMAT_SCRIPT;
		if (style.pid || style.tid)
			sample.comm = name_task(&task, &style, &sample);
		if (style.count_samples && sample.format != PD_FORMAT_FOLDED)
			sample.weight = sample.count * PD_WEIGHT_ONE;
		pd_profile_add(&profile, &sample, 0);
	}
	print(&profile, &style, &folded);
	status = pd_input_close(input);
	pd_profile_release(&profile);
	pd_buf_release(&task);
	return status;
}
