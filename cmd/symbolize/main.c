#include <unistd.h>

#include "base/file.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/output.h"
#include "relay.h"

enum {
	NO_INLINE = PD_LONG_ONLY,
	LINES,
	FULL_NAMES,
	BY_RANGE,
	EXPLAIN,
	KALLSYMS
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Turn the addresses in a sample stream into the names of functions.",
	.example = "pd-decode perf.data | pd-symbolize | pd-fold | pd-flame > out.svg",
	.options =
		(const struct pd_option[]){
			{ NO_INLINE, "no-inline", NULL, "leave inlined functions out" },
			{ LINES, "lines", NULL, "add the source file and line to each frame" },
			{ FULL_NAMES, "full-names", NULL,
			  "keep parameters, template arguments, hashes and folders" },
			{ BY_RANGE, "by-range", NULL,
			  "tell stripped functions apart, as OBJECT@0xADDRESS" },
			{ EXPLAIN, "explain", NULL,
			  "instead of the stream, print what is missing and how to get it" },
			{ KALLSYMS, "kallsyms", "FILE",
			  "name the kernel from a copy of /proc/kallsyms" },
			{ 'k', "vmlinux", "FILE", "name the kernel from its image" },
			PD_SEARCH_OPTIONS,
			{ 0 },
		},
};

static void parse_options(int argc, char **argv, struct pd_naming *settings,
			  struct pd_arguments *decode)
{
	struct pd_error err;
	int key;

	*settings = (struct pd_naming){ .search.warn = pd_warn,
					.form = PD_NAME_SHORT,
					.inlines = true };
	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		settings->inlines &= key != NO_INLINE;
		settings->lines |= key == LINES;
		settings->by_range |= key == BY_RANGE;
		settings->explain |= key == EXPLAIN;
		if (key == FULL_NAMES)
			settings->form = PD_NAME_FULL;
		if (key == KALLSYMS)
			settings->kallsyms = optarg;
		if (key == 'k')
			settings->vmlinux = optarg;
		if (pd_search_option(&settings->search, key, optarg, &err))
			pd_die("%s", err.text);
		if (pd_is_search_option(key))
			pd_option_repeat(decode);
	}
}

static void on_comment(void *relay, struct pd_str line)
{
	relay_comment(relay, line);
}

static void before_read(void *relay, int fd)
{
	relay_before_read(relay, fd);
}

static void refuse_other_text(const struct pd_input *input, const struct pd_sample *sample)
{
	pd_die("%s: %s; pd-symbolize takes the output of pd-record or pd-decode",
	       pd_input_name(input),
	       sample->format == PD_FORMAT_FOLDED
		       ? "folded stacks have no addresses left to name"
		       : "perf script text has its names already, and pd-fold reads it as it is");
}

static void report(struct relay *relay, const struct pd_events *events)
{
	const struct namer *namer = relay->namer;

	namer_warn(namer);
	if (!namer->settings->explain) {
		missing_warn(&namer->missing, events);
	} else if (namer->missing.samples) {
		missing_explain(&namer->missing, events, &relay->out);
		pd_flush(&relay->out);
	}
}

int main(int argc, char **argv)
{
	static struct pd_naming settings;
	static struct namer namer;
	static struct relay relay = { .namer = &namer };
	struct pd_input_options options = {
		.reader = { .context = &relay,
			    .on_comment = on_comment,
			    .before_read = before_read },
		.accept_raw = true,
		.accept_mixed_units = true,
		.accept_two_counts = true,
	};
	static struct pd_totals totals;
	struct pd_sample sample;
	struct pd_input *input;

	parse_options(argc, argv, &settings, &options.decode);
	options.accept_empty = !settings.explain;
	namer_init(&namer, &settings);
	pd_widen_pipe(STDOUT_FILENO);
	pd_protect_terminal();
	input = pd_input_open(argv + optind, argc - optind, &options, &totals);
	while (pd_input_next(input, &sample)) {
		if (sample.format != PD_FORMAT_STREAM)
			refuse_other_text(input, &sample);
		relay_sample(&relay, &sample);
	}
	relay_finish(&relay);
	report(&relay, &totals.events);
	/* The next stage need not wait for this. */
	close(STDOUT_FILENO);
	pd_files_save(&namer.files);
	pd_files_release(&namer.files);
	pd_kernel_names_save(namer.kernel);
	/* The tables are left to the exit, which frees them many times faster. */
	return pd_input_close(input);
}
