#include "cli/input.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cmd/fold/fold.h"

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
	.example = "pd-decode perf.data | pd-symbolize | pd-fold > out.folded",
	.options =
		(const struct pd_option[]){
			{ SAMPLES, "samples", NULL, "count samples instead of summing weights" },
			{ PID, "pid", NULL, "keep processes apart, as comm-PID" },
			{ TID, "tid", NULL, "keep threads apart, as comm-PID/TID" },
			{ NO_COMM, "no-comm", NULL, "leave the command out of each stack" },
			{ 'e', "event", "EVENT", "take this event (default: the first)" },
			{ EVENT_FILTER, "event-filter", "EVENT", "the same as --event" },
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

static void parse_options(int argc, char **argv, struct fold *fold, struct pd_input_options *input)
{
	struct pd_script_style *script = &input->reader.script_style;
	struct fold_style *style = &fold->style;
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
		if (key == 'e' || key == EVENT_FILTER)
			input->event = optarg;
		if (key == PREFIX && !*optarg)
			pd_usage_error("--prefix takes a name, not an empty string");
		if (key == PREFIX)
			style->prefix = optarg;
	}
	fold->stacks.raw_offsets = script->addresses;
}

/* Say so if the input lacks what an option needs. */
static bool warn_of_idle_option(const struct fold_style *style, const struct pd_sample *sample,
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

int main(int argc, char **argv)
{
	struct pd_input_options options = { .one_event = true };
	struct fold fold = { 0 };
	struct pd_sample sample;
	struct pd_input *input;
	bool warned = false;
	int status;

	parse_options(argc, argv, &fold, &options);
	input = pd_input_open(argv + optind, argc - optind, &options);
	while (pd_input_next(input, &sample)) {
		warned = warned || warn_of_idle_option(&fold.style, &sample, pd_input_name(input));
		fold_add(&fold, &sample);
	}
	fold_print(&fold);
	status = pd_input_close(input);
	fold_release(&fold);
	return status;
}
