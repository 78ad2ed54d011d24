#include "cmd/stat/options.h"

#include "cli/options.h"
#include "cli/output.h"

enum {
	OPTION_FILTER = PD_LONG_ONLY,
	OPTION_APPEND,
	OPTION_TSV
};

enum {
	LONGEST_INTERVAL = 24 * 3600 * 1000,
	MAX_REPEATS = 1000000
};

static const struct pd_option options[] = {
	{ 'e', "event", "EVENT", "count these events; pd-list shows them" },
	{ OPTION_FILTER, "filter", "EXPRESSION",
	  "count only such hits of the last -e's tracepoints" },
	{ 'd', "detailed", NULL, "add the loads and misses of the L1 and last caches" },
	{ 'a', "all-cpus", NULL, "count on every CPU" },
	{ 'C', "cpu", "LIST", "count on these CPUs" },
	{ 'p', "pid", "PID", "count for these running processes" },
	{ 't', "tid", "TID", "count for these running threads" },
	PD_SELECTION_OPTIONS,
	{ 'i', "no-inherit", NULL, "leave out new threads and children" },
	{ 'A', "no-aggr", NULL, "give each CPU's counts apart" },
	{ 'I', "interval-print", "MILLISECONDS", "give the counts of each interval" },
	{ 'r', "repeat", "N", "run the command N times; give means and their spread" },
	{ 'o', "output", "FILE", "write the counts to FILE" },
	{ OPTION_APPEND, "append", NULL, "add to that file" },
	{ 'x', "field-separator", "TEXT", "write the fields of perf stat -x, joined by TEXT" },
	{ OPTION_TSV, "tsv", NULL, "write tab-separated columns under a header line" },
	{ 0 },
};

static const struct pd_command command = {
	.operands = "[COMMAND [ARGUMENT]...]",
	.summary = "Count events for a command, running processes or whole CPUs.",
	.example = "pd-stat -r 5 -e task-clock,page-faults gzip -kf big.log",
	.options = options,
	.runs_command = true,
};

static int take_option(struct options *opt, int key, struct pd_error *err)
{
	switch (key) {
	case 'e':
		return pd_event_list_parse(&opt->events, optarg, err);
	case OPTION_FILTER:
		return pd_event_list_filter(&opt->events, optarg, err);
	case 'd':
		opt->detailed = true;
		break;
	case 'i':
		opt->no_inherit = true;
		break;
	case 'A':
		opt->per_cpu = true;
		break;
	case 'I':
		opt->interval_milliseconds = pd_option_integer(1, LONGEST_INTERVAL);
		break;
	case 'r':
		opt->repeats = pd_option_integer(1, MAX_REPEATS);
		break;
	case 'o':
		opt->output = strcmp(optarg, "-") ? optarg : NULL;
		break;
	case OPTION_APPEND:
		opt->append = true;
		break;
	case 'x':
		opt->separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case OPTION_TSV:
		opt->tsv = true;
		break;
	default:
		return pd_target_option(&opt->target, key, optarg, err);
	}
	return 0;
}

static void check(const struct options *opt)
{
	if (opt->separator && opt->tsv)
		pd_usage_error("choose one of -x and --tsv");
	if (opt->separator && !*opt->separator)
		pd_usage_error("-x needs a separator, such as a comma");
	if (opt->append && !opt->output)
		pd_usage_error("--append needs -o");
	if (opt->per_cpu && opt->target.scope != PD_SCOPE_CPUS)
		pd_usage_error("-A needs -a or -C");
	if (opt->target.some_cpus && opt->target.scope == PD_SCOPE_TASKS)
		pd_usage_error(
			"-C counts whatever runs on those CPUs, so it cannot go with -p, -t, -u or --comm");
	if (opt->repeats > 1 && !opt->workload)
		pd_usage_error("-r needs a command to repeat");
	if (opt->repeats > 1 && opt->interval_milliseconds)
		pd_usage_error("choose one of -r and -I");
}

static void add_events(struct options *opt, const char *text)
{
	struct pd_error err;

	if (pd_event_list_parse(&opt->events, text, &err) < 0)
		pd_die("%s", err.text);
}

void parse_options(struct options *opt, int argc, char **argv)
{
	struct pd_error err;
	int key;

	*opt = (struct options){ .repeats = 1, .target.note = pd_warn };
	while ((key = pd_next_option(&command, argc, argv)) != -1)
		if (take_option(opt, key, &err) < 0)
			pd_die("%s", err.text);
	opt->workload = optind < argc ? argv + optind : NULL;
	if (pd_target_settle(&opt->target, opt->workload, &err) < 0)
		pd_die("%s", err.text);
	check(opt);

	opt->required = opt->events.all.count;
	if (!opt->required) {
		add_events(opt, opt->target.scope == PD_SCOPE_CPUS ? "cpu-clock" : "task-clock");
		add_events(opt, "context-switches,cpu-migrations,page-faults,"
				"cycles,instructions,branches,branch-misses");
	}
	if (opt->detailed)
		add_events(opt, "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses");
}
