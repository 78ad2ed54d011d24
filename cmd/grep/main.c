#include <inttypes.h>

#include "cli/input.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cmd/grep/criteria.h"
#include "cmd/grep/write.h"
#include "text/writer.h"

enum {
	CRITERION = PD_LONG_ONLY,
	RULE = CRITERION + CRITERIA,
	COLLAPSE_RECURSION = RULE + ROLE_ONLY + 1,
	LANGUAGE
};

static const struct pd_command command = {
	.operands = "[REGEX] [FILE]...",
	.summary = "Keep the samples that have a matching frame, and reshape their stacks.",
	.example = "pd-grep --comm nginx malloc perf.data | pd-top",
	.options =
		(const struct pd_option[]){
			{ 'v', "invert-match", NULL,
			  "drop the samples that match, not the others" },
			{ 'i', "ignore-case", NULL, "in every REGEX" },
			{ RULE + ROLE_FRAME, "frame", "REGEX",
			  "the pattern; every operand is then a file" },
			{ CRITERION + BY_COMM, "comm", "NAMES", "match these commands" },
			{ CRITERION + BY_PID, "pid", "PID", "match these processes, as 10,20-29" },
			{ CRITERION + BY_TID, "tid", "TID", "match these threads" },
			{ CRITERION + BY_CPU, "cpu", "CPUS", "match these CPUs" },
			{ 'e', "event", "EVENT", "match these events" },
			{ CRITERION + BY_OBJECT, "object", "NAMES",
			  "match the samples taken in these objects" },
			{ CRITERION + BY_TIME, "time", "A,B",
			  "match these seconds; +A counts from the first sample" },
			{ CRITERION + BY_SPANS, "during", "FILE",
			  "match what a thread did inside these spans of pd-span" },
			{ RULE + ROLE_ROOT, "root", "REGEX",
			  "start each stack at this frame; drop those without it" },
			{ RULE + ROLE_HIDE, "hide", "REGEX", "take these frames out" },
			{ RULE + ROLE_ONLY, "only", "REGEX", "take all other frames out" },
			{ LANGUAGE, "language", NULL,
			  "keep only interpreted and JIT frames, and the work below" },
			{ COLLAPSE_RECURSION, "collapse-recursion", NULL,
			  "keep one round of frames that repeat" },
			{ 0 },
		},
};

struct grep {
	bool invert;
	struct criteria criteria;
	struct shaper shaper;

	struct pd_input *input;
	struct pd_totals totals;
	enum pd_format format; /* of the first sample */
	bool read_any, wrote_any;
	uint64_t dropped; /* samples, since the last #filtered line */
	struct pd_buf out;
};

static bool needs_names(const struct grep *grep)
{
	return grep->shaper.roles || grep->shaper.collapse_recursion || grep->shaper.language_only;
}

static void take_pattern_operand(struct grep *grep, int argc, char **argv)
{
	bool has_work = grep->criteria.given || needs_names(grep);

	if (grep->shaper.roles & 1U << ROLE_FRAME)
		return;
	if (optind == argc && !has_work)
		pd_usage_error("give a pattern, or an option that selects or reshapes");
	if (optind == argc || (has_work && pd_operand_is_file(argv[optind])))
		return;
	if (*argv[optind])
		shaper_add_rule(&grep->shaper, ROLE_FRAME, argv[optind]);
	optind++;
}

static void parse_options(int argc, char **argv, struct grep *grep)
{
	bool ignore_case = false;
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		if (key == 'v')
			grep->invert = true;
		else if (key == 'i')
			ignore_case = true;
		else if (key == 'e')
			criteria_add(&grep->criteria, BY_EVENT, optarg);
		else if (key == COLLAPSE_RECURSION)
			grep->shaper.collapse_recursion = true;
		else if (key == LANGUAGE)
			grep->shaper.language_only = true;
		else if (key >= RULE)
			shaper_add_rule(&grep->shaper, key - RULE, optarg);
		else
			criteria_add(&grep->criteria, key - CRITERION, optarg);
	}
	take_pattern_operand(grep, argc, argv);
	if (grep->invert && !grep->criteria.given && !(grep->shaper.roles & 1U << ROLE_FRAME))
		pd_usage_error("-v needs a pattern or an option that selects samples");
	shaper_compile(&grep->shaper, ignore_case);
}

/* The next command takes the header's first event, so one that cannot appear must go. */
static bool declares_dropped_event(const struct grep *grep, struct pd_str line)
{
	bool alone =
		grep->criteria.given == 1U << BY_EVENT && !(grep->shaper.roles & 1U << ROLE_FRAME);
	const char *unit;
	bool named;

	if (!(grep->criteria.given & 1U << BY_EVENT) || !pd_str_skip(&line, "#event "))
		return false;
	unit = memrchr(line.ptr, ' ', line.len);
	named = criteria_name_event(&grep->criteria, unit ? pd_str_between(line.ptr, unit) : line);
	return grep->invert ? named && alone : !named;
}

static void pass_comment(void *context, struct pd_str line)
{
	struct grep *grep = context;

	/* Without this, the loss would seem to be a share of only the samples that matched. */
	if (pd_str_is(line, "#end") && grep->dropped &&
	    grep->totals.losses.counts[PD_LOST_SAMPLES]) {
		pd_buf_printf(&grep->out, PD_FILTERED_KEY " %" PRIu64 "\n", grep->dropped);
		grep->dropped = 0;
	}
	if (!declares_dropped_event(grep, line))
		pd_write_line(&grep->out, line);
}

static void flush(void *context, int fd)
{
	struct grep *grep = context;

	(void)fd;
	pd_flush(&grep->out);
}

static void filter(struct grep *grep, const struct pd_sample *sample)
{
	struct shape shape = { .matches = true, .has_root = true };
	const struct pd_frame *leaf = NULL;

	if (grep->read_any && sample->format != grep->format) {
		pd_flush(&grep->out);
		pd_die("%s: its format differs from that of the file before it; filter each alone",
		       pd_input_name(grep->input));
	}
	grep->read_any = true;
	grep->format = sample->format;
	if (needs_names(grep) || grep->criteria.given & 1U << BY_OBJECT)
		shape = shaper_shape(&grep->shaper, sample);
	if (shape.depth)
		leaf = &grep->shaper.profile.stacks.frames.items[shape.leaf];
	if ((criteria_hold(&grep->criteria, sample, leaf) && shape.matches) == grep->invert ||
	    !shape.has_root) {
		grep->dropped += sample->count;
		return;
	}
	write_sample(&grep->out, sample, &shape);
	grep->wrote_any = true;
	pd_flush_if_full(&grep->out);
}

int main(int argc, char **argv)
{
	struct grep grep = { 0 };
	struct pd_input_options options = {
		.reader = { .context = &grep, .on_comment = pass_comment, .before_read = flush },
		.accept_empty = true,
		.accept_mixed_units = true,
	};
	struct pd_sample sample;
	const char *name;
	int status;

	parse_options(argc, argv, &grep);
	pd_protect_terminal();
	options.accept_raw = !needs_names(&grep);
	options.accept_two_counts = !(grep.shaper.roles & ~(1U << ROLE_FRAME)) &&
				    !grep.shaper.collapse_recursion && !grep.shaper.language_only;
	grep.input = pd_input_open(argv + optind, argc - optind, &options, &grep.totals);
	while (pd_input_next(grep.input, &sample))
		filter(&grep, &sample);
	pd_flush(&grep.out);
	name = pd_input_name(grep.input);
	status = pd_input_close(grep.input);
	if (!grep.read_any && !status)
		pd_warn("%s: no samples to choose from; see whether the command that wrote it failed",
			name);
	if (grep.read_any && !criteria_were_testable(&grep.criteria))
		status = PD_EXIT_TROUBLE;
	pd_events_release(&grep.totals.events);
	criteria_release(&grep.criteria);
	shaper_release(&grep.shaper);
	pd_buf_release(&grep.out);
	return status ?: grep.wrote_any ? PD_EXIT_DONE : PD_EXIT_NO;
}
