/* pd-decode: turn a perf.data into the sample stream. */
#include <unistd.h>

#include "base/file.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cmd/decode/modes.h"
#include "cmd/decode/progress.h"

enum {
	SAMPLES,
	HEADER = PD_LONG_ONLY,
	RECORDS,
	STATS,
	MERGE,
	EARLY
};

static const struct pd_option option_table[] = {
	{ 'i', "input", "FILE", "read FILE, as the operand does" },
	{ MERGE, "merge", NULL, "sum the samples that differ only in time and CPU" },
	{ EARLY, "early", NULL, "with --merge, write each stack's first sample at once" },
	{ HEADER, "header", NULL, "describe the recording: its machine, command and events" },
	{ RECORDS, "records", NULL, "list the raw records, one a line" },
	{ STATS, "stats", NULL, "count the raw records by type" },
	PD_SEARCH_OPTIONS,
	{ 0 },
};

static const struct pd_command command = {
	.operands = "[FILE]",
	.summary = "Turn a perf.data file, pipe or directory into a sample stream.\n"
		   "With no FILE, read standard input, or perf.data if that is a terminal.",
	.example = "pd-decode perf.data | pd-symbolize | pd-fold | pd-flame > out.svg",
	.options = option_table,
};

struct options {
	int mode;
	bool early;
	const char *path;
	struct pd_search search;
};

static void set_path(struct options *options, const char *path)
{
	if (options->path)
		pd_usage_error("give one recording at a time; cat joins their streams");
	options->path = path;
}

static struct options parse_options(int argc, char **argv)
{
	struct options options = { .mode = SAMPLES };
	struct pd_error err;

	for (int key; (key = pd_next_option(&command, argc, argv)) != -1;) {
		if (key == HEADER || key == RECORDS || key == STATS || key == MERGE) {
			if (options.mode != SAMPLES && options.mode != key)
				pd_usage_error(
					"give only one of --merge, --header, --records and --stats");
			options.mode = key;
		} else if (key == EARLY) {
			options.early = true;
		} else if (key == 'i') {
			set_path(&options, optarg);
		} else if (pd_search_option(&options.search, key, optarg, &err) < 0) {
			pd_die("%s", err.text);
		}
	}
	if (options.early && options.mode != MERGE)
		pd_usage_error("--early needs --merge");
	while (optind < argc)
		set_path(&options, argv[optind++]);
	if (!options.path)
		options.path = isatty(STDIN_FILENO) ? "perf.data" : "-";
	return options;
}

int main(int argc, char **argv)
{
	static struct options options;
	/* Large, and a profile of pd copies only so much of its stack. */
	static struct pd_perfdata reader = { .recording.warn = progress_warn,
					     .on_progress = progress_show };
	struct pd_error err;
	int result;

	options = parse_options(argc, argv);
	pd_widen_pipe(STDOUT_FILENO);
	if (!strcmp(options.path, "-"))
		pd_outlive_interrupt(STDIN_FILENO);
	if (pd_perfdata_open(&reader, options.path, &err) < 0)
		pd_die("%s", err.text);
	if (reader.main.streamed)
		pd_outlive_interrupt(reader.main.fd);
	if (options.mode == HEADER)
		result = print_header(&reader, &err);
	else if (options.mode == RECORDS)
		result = print_records(&reader, &err);
	else if (options.mode == STATS)
		result = print_stats(&reader, &err);
	else
		result = print_samples(&reader, &options.search,
				       options.early	       ? MERGE_REPEATS
				       : options.mode == MERGE ? MERGE_ALL
							       : NO_MERGING,
				       &err);
	progress_clear();
	if (result < 0)
		pd_warn("%s", err.text);
	pd_perfdata_close(&reader);
	return result < 0 ? PD_EXIT_TROUBLE : PD_EXIT_DONE;
}
