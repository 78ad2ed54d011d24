#include <unistd.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/diff/print.h"
#include "cmd/diff/wording.h"
#include "profile/options.h"

enum {
	TSV = PD_LONG_ONLY,
	JSON,
	MARKDOWN,
	FOLDED,
	SORT,
	LIMIT,
	EXACT_NAMES,
	NO_COMM,
	SAMPLES,
	FAIL_ABOVE,
	MIN_SHARE,
	STRICT,
	ALL,
	PAIRED,
	SEQUENTIAL,
	DRIFT,
	EXACT
};

enum {
	HIGHLIGHTS = 10,
	/* Wholes this many times apart are likelier in different units than a change of speed. */
	SUSPICIOUS_RATIO = 1000
};

static const struct pd_command command = {
	.operands = "BEFORE AFTER",
	.summary = "Compare two profiles, or two directories of repeated runs, by function.",
	.example = "pd-diff --fail-above 5% runs/main runs/branch",
	.options =
		(const struct pd_option[]){
			{ TSV, "tsv", NULL, "write tab-separated columns" },
			{ JSON, "json", NULL, "write JSON" },
			{ MARKDOWN, "markdown", NULL, "write Markdown, for a pull request" },
			{ FOLDED, "folded", NULL, "write stacks with two counts, for pd-flame" },
			{ SORT, "sort", "total|self",
			  "order by this change, not the culprit first" },
			{ LIMIT, "limit", "N", "list N functions (default: 10; for scripts, all)" },
			{ ALL, "all", NULL, "list noise, and callers that only pass a change on" },
			{ 'n', "normalize", NULL, "compare shares of the whole, not weights" },
			{ 's', "strip-hex", NULL, "treat all 0x addresses in names as equal" },
			{ EXACT_NAMES, "exact-names", NULL, "keep suffixes and templates apart" },
			{ NO_COMM, "no-comm", NULL, "leave the command out of each stack" },
			{ 'e', "event", "EVENT", "take this event (default: the first)" },
			PD_VIEW_OPTIONS,
			{ SAMPLES, "samples", NULL, "count samples instead of summing weights" },
			{ FAIL_ABOVE, "fail-above", "PERCENT",
			  "exit 1 on significant growth above this" },
			{ MIN_SHARE, "min-share", "PERCENT",
			  "test no smaller functions (default: 1%)" },
			{ STRICT, "strict", NULL, "also exit 1 if the runs cannot tell" },
			{ PAIRED, "paired", NULL,
			  "the runs are pairs, in the order of their names" },
			{ SEQUENTIAL, "sequential", NULL,
			  "allow for asking again after each pair" },
			{ DRIFT, "drift", "PERCENT",
			  "what single runs may differ by (default: 50%)" },
			{ EXACT, "exact", NULL,
			  "apply the threshold alone, for counts that repeat" },
			{ 0 },
		},
};

struct options {
	int format; /* an option's key, or 0 for the table */
	struct listing listing;
	char *sides[SIDES];
	bool gated, strict;
};

static void set_format(struct options *options, int format)
{
	if (options->format && options->format != format)
		pd_usage_error("choose one of --tsv, --json, --markdown and --folded");
	options->format = format;
}

static struct options parse_options(int argc, char **argv, struct runs *runs,
				    struct comparison *comparison)
{
	struct options options = { 0 };
	int key;

	while ((key = pd_next_option(&command, argc, argv)) != -1) {
		pd_view_option(key, &runs->input, &runs->profile);
		runs->normalize |= key == 'n';
		runs->names.strip_hex |= key == 's';
		runs->names.exact |= key == EXACT_NAMES;
		runs->no_comm |= key == NO_COMM;
		runs->count_samples |= key == SAMPLES;
		options.gated |= key == FAIL_ABOVE;
		options.strict |= key == STRICT;
		options.listing.all |= key == ALL;
		options.listing.sorted |= key == SORT;
		runs->paired |= key == PAIRED;
		comparison->sequential |= key == SEQUENTIAL;
		comparison->exact |= key == EXACT;
		if (key >= TSV && key <= FOLDED)
			set_format(&options, key);
		else if (key == SORT)
			comparison->sort_by_self = pd_option_choice();
		else if (key == LIMIT)
			options.listing.limit = pd_option_integer(1, UINT32_MAX);

		else if (key == FAIL_ABOVE)
			comparison->margin = pd_option_percent(0, 100000);
		else if (key == DRIFT)
			comparison->drift = pd_option_percent(0, 100000);
		else if (key == MIN_SHARE)
			comparison->min_share = pd_option_percent(0, 100);
	}
	if (argc == optind && isatty(STDIN_FILENO) && !access("perf.data.old", F_OK)) {
		options.sides[BEFORE] = "perf.data.old";
		options.sides[AFTER] = "perf.data";
	} else if (argc - optind == 2) {
		memcpy(options.sides, argv + optind, sizeof(options.sides));
	} else {
		pd_usage_error("name two profiles or directories, BEFORE and AFTER");
	}
	if (!strcmp(options.sides[BEFORE], "-") && !strcmp(options.sides[AFTER], "-"))
		pd_usage_error("only one side can be standard input");
	if (options.strict && !options.gated)
		pd_usage_error("--strict needs --fail-above");
	if (comparison->sequential && !runs->paired)
		pd_usage_error("--sequential needs --paired");
	options.listing.markdown = options.format == MARKDOWN;
	if (!options.listing.limit)
		options.listing.limit =
			options.listing.all || options.format == TSV || options.format == JSON
				? SIZE_MAX
				: HIGHLIGHTS;
	return options;
}

static void print(const struct options *options, const struct comparison *comparison,
		  const struct gate *gate)
{
	if (options->format == TSV)
		print_tsv(comparison, options->listing.limit);
	else if (options->format == JSON)
		print_json(comparison, gate, options->listing.limit);
	else if (options->format == FOLDED)
		print_folded(comparison->runs);
	else
		print_report(comparison, gate, &options->listing);
}

static void warn_of_units(const struct change *whole)
{
	if (whole->before > SUSPICIOUS_RATIO * whole->after ||
	    whole->after > SUSPICIOUS_RATIO * whole->before)
		pd_warn("one side weighs over %d times the other; if one counts samples and the "
			"other sums periods, use --normalize",
			SUSPICIOUS_RATIO);
}

/* A job's log gets the findings, wherever the report goes. */
static void warn_of_findings(const struct comparison *comparison, const struct gate *gate)
{
	struct wording wording = { comparison, gate, .add_name = pd_add_printable };
	struct pd_buf findings = { 0 };
	struct pd_str rest, line;

	if (gate && gate->outcome != GATE_PASS)
		add_headline(&findings, &wording, NULL);
	add_findings(&findings, &wording);
	add_unequal_durations(&findings, comparison);
	for (rest = pd_buf_str(&findings); pd_str_split(&rest, '\n', &line) && line.len;)
		pd_warn("%.*s", PD_STR_ARG(line));
	pd_buf_release(&findings);
}

static int status_of(enum outcome outcome, bool strict)
{
	if (outcome == GATE_TROUBLE)
		return PD_EXIT_TROUBLE;
	return outcome >= (strict ? GATE_INCONCLUSIVE : GATE_FAIL) ? PD_EXIT_NO : PD_EXIT_DONE;
}

int main(int argc, char **argv)
{
	struct comparison comparison = { .margin = 5, .min_share = 1, .drift = 50 };
	struct runs runs = { 0 };
	struct options options = parse_options(argc, argv, &runs, &comparison);
	struct gate gate = { 0 };
	int status;

	runs_read(&runs, options.sides[BEFORE], options.sides[AFTER]);
	if (!runs.names.exact)
		pair_lone_names(&runs);
	comparison_make(&comparison, &runs);
	if (options.gated)
		gate_decide(&gate, &comparison);
	print(&options, &comparison, options.gated ? &gate : NULL);
	warn_of_units(&comparison.whole.total);
	if (options.format || !isatty(STDOUT_FILENO) || !isatty(STDERR_FILENO))
		warn_of_findings(&comparison, options.gated ? &gate : NULL);
	status = runs.status ?: status_of(gate.outcome, options.strict);

	gate_release(&gate);
	comparison_release(&comparison);
	runs_release(&runs);
	return status;
}
