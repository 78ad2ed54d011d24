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
	STRICT
};

enum {
	MARKDOWN_ROWS = 20,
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
			{ SORT, "sort", "total|self", "order by this change (default: total)" },
			{ LIMIT, "limit", "N", "list N functions (default: all; Markdown: 20)" },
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
			{ 0 },
		},
};

struct options {
	int format; /* an option's key, or 0 for the table */
	size_t limit;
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
		if (key >= TSV && key <= FOLDED)
			set_format(&options, key);
		else if (key == SORT)
			comparison->sort_by_self = pd_option_choice();
		else if (key == LIMIT)
			options.limit = pd_option_integer(1, UINT32_MAX);

		else if (key == FAIL_ABOVE)
			comparison->margin = pd_option_percent(0, 100000);
		else if (key == MIN_SHARE)
			comparison->min_share = pd_option_percent(0, 100);
	}
	if (argc - optind != 2)
		pd_usage_error("name two profiles or directories, BEFORE and AFTER");
	if (!strcmp(argv[optind], "-") && !strcmp(argv[optind + 1], "-"))
		pd_usage_error("only one side can be standard input");
	if (options.strict && !options.gated)
		pd_usage_error("--strict needs --fail-above");
	if (!options.limit)
		options.limit = options.format == MARKDOWN ? MARKDOWN_ROWS : SIZE_MAX;
	return options;
}

static void print(const struct options *options, const struct comparison *comparison,
		  const struct gate *gate)
{
	if (options->format == TSV)
		print_tsv(comparison, options->limit);
	else if (options->format == JSON)
		print_json(comparison, gate, options->limit);
	else if (options->format == MARKDOWN)
		print_markdown(comparison, gate, options->limit);
	else if (options->format == FOLDED)
		print_folded(comparison->runs);
	else
		print_table(comparison, options->limit);
}

static void warn_of_units(const struct change *whole)
{
	if (whole->before > SUSPICIOUS_RATIO * whole->after ||
	    whole->after > SUSPICIOUS_RATIO * whole->before)
		pd_warn("one side weighs over %d times the other; if one counts samples and the "
			"other sums periods, use --normalize",
			SUSPICIOUS_RATIO);
}

static int report(const struct gate *gate, bool strict)
{
	struct pd_buf findings = { 0 };
	struct pd_str rest, line;

	add_findings(&findings, gate, pd_add_printable);
	for (rest = pd_buf_str(&findings); pd_str_split(&rest, '\n', &line) && line.len;)
		pd_warn("%.*s", PD_STR_ARG(line));
	pd_buf_release(&findings);
	return gate->outcome >= (strict ? GATE_INCONCLUSIVE : GATE_FAIL) ? PD_EXIT_NO
									 : PD_EXIT_DONE;
}

int main(int argc, char **argv)
{
	struct comparison comparison = { .margin = 5, .min_share = 1 };
	struct runs runs = { 0 };
	struct options options = parse_options(argc, argv, &runs, &comparison);
	struct gate gate = { 0 };
	int status;

	runs_read(&runs, argv[optind], argv[optind + 1]);
	if (!runs.names.exact)
		pair_lone_names(&runs);
	comparison_make(&comparison, &runs);
	if (options.gated)
		gate_decide(&gate, &comparison);
	print(&options, &comparison, options.gated ? &gate : NULL);
	warn_of_units(&comparison.whole.total);
	status = options.gated ? report(&gate, options.strict) : PD_EXIT_DONE;
	status = PD_MAX(status, runs.status);

	gate_release(&gate);
	comparison_release(&comparison);
	runs_release(&runs);
	return status;
}
