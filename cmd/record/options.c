#include "cmd/record/options.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/output.h"
#include "sampling/open.h"

enum {
	OPTION_CALL_GRAPH = PD_LONG_ONLY,
	OPTION_FILTER,
	OPTION_MEM,
	OPTION_OFF_CPU,
	OPTION_WALL,
	OPTION_WAKERS,
	OPTION_SWITCH_OUTPUT,
	OPTION_SWITCH_MAX_FILES,
	OPTION_SWITCH_COMMAND,
	OPTION_LAST,
	OPTION_MAX_SIZE,
	OPTION_BACKLOG,
	OPTION_NO_RUNTIMES,
};

enum {
	DWARF_STACK_BYTES = 8192, /* as in perf */
	MAX_STACK_BYTES = 65528,
	MAX_RING_SIZE = 1 << 30,
};

static const struct pd_option option_table[] = {
	{ 'a', "all-cpus", NULL, "record every task on every CPU" },
	{ 'C', "cpu", "LIST", "record on these CPUs only, as 0-3,8" },
	{ 'p', "pid", "PID", "record these running processes" },
	{ 't', "tid", "TID", "record these running threads" },
	PD_SELECTION_OPTIONS,
	{ 'i', "no-inherit", NULL, "leave out new threads and children" },
	{ 'e', "event", "EVENT", "sample these events (default: cycles, else cpu-clock)" },
	{ OPTION_FILTER, "filter", "EXPRESSION", "keep the matching hits of the last -e" },
	{ 'F', "freq", "HZ", "samples a second, or max (default: 999)" },
	{ 'c', "count", "N", "sample once in N events instead" },
	{ 'g', NULL, NULL, "the same as --call-graph fp" },
	{ OPTION_CALL_GRAPH, "call-graph", "auto|fp|dwarf|lbr|none",
	  "how to find callers; auto,SIZE and dwarf,SIZE copy SIZE bytes" },
	{ OPTION_NO_RUNTIMES, "no-runtimes", NULL,
	  "do not read a language's frames from its processes" },
	{ 'd', "data", NULL, "record data addresses and their mappings" },
	{ OPTION_MEM, "mem", NULL, "sample loads and stores, with latency and level" },
	{ 'b', "branch-any", NULL, "record the last branches taken" },
	{ OPTION_OFF_CPU, "off-cpu", NULL, "weigh stacks by how long they were blocked" },
	{ OPTION_WALL, "wall", NULL, "weigh stacks by running and waiting time together" },
	{ OPTION_WAKERS, "wakers", NULL, "with either, record who ended each wait, and its stack" },
	{ 'o', "output", "FILE",
	  "write a perf.data file (the default at a terminal); - for a pipe" },
	{ 'z', "compress", NULL, "compress it with zstd" },
	{ OPTION_SWITCH_OUTPUT, "switch-output", "WHEN",
	  "begin a new file at a size (100M), a time (10m), or signal" },
	{ OPTION_LAST, "last", "TIME",
	  "keep this much in memory; write it on SIGUSR2 and at the end" },
	{ OPTION_SWITCH_MAX_FILES, "switch-max-files", "N",
	  "keep only the latest N of those files" },
	{ OPTION_SWITCH_COMMAND, "switch-command", "COMMAND",
	  "have the shell run this on each, as $1" },
	{ OPTION_MAX_SIZE, "max-size", "SIZE", "stop once this much is written" },
	{ OPTION_BACKLOG, "backlog", "SIZE", "hold this much for a slow reader (default: 256M)" },
	{ 'm', "mmap-pages", "SIZE", "each CPU's ring buffer, in pages or as 8M" },
	PD_SEARCH_OPTIONS,
	{ 'q', "quiet", NULL, "say nothing of what was adapted" },
	{ 'v', "verbose", NULL, "print each event's attributes" },
	{ 0 },
};

static const struct pd_command command = {
	.operands = "[COMMAND [ARGUMENT]...]",
	.summary = "Sample a command, running tasks or whole CPUs, with call stacks.",
	.example = "pd-record -a -F 99 sleep 5 | pd-symbolize | pd-fold | pd-flame > out.svg",
	.options = option_table,
	.runs_command = true,
};

/* A number of `unit` bytes, or of those that a last B, K, M or G names. */
static uint64_t parse_size(const char *option, const char *text, uint64_t unit, uint64_t most)
{
	static const char suffixes[] = "BKMG";
	struct pd_str digits = pd_str(text);
	const char *suffix =
		digits.len ? strchr(suffixes, toupper((unsigned char)text[digits.len - 1])) : NULL;
	uint64_t size;

	if (suffix) {
		unit = (uint64_t)1 << 10 * (suffix - suffixes);
		digits.len--;
	}
	if (!pd_str_to_u64(digits, &size) || !size)
		pd_die("%s takes a size such as 4096, 16K or 8M, not '%s'", option, text);
	if (size > most / unit)
		pd_die("%s takes at most %llu bytes, not '%s'", option, (unsigned long long)most,
		       text);
	return size * unit;
}

static void parse_call_graph(struct options *opt, const char *text)
{
	static const char *const names[] = {
		[PD_CALL_GRAPH_AUTO] = "auto",	 [PD_CALL_GRAPH_FP] = "fp",
		[PD_CALL_GRAPH_DWARF] = "dwarf", [PD_CALL_GRAPH_LBR] = "lbr",
		[PD_CALL_GRAPH_NONE] = "none",
	};
	struct pd_str name = { text, strcspn(text, ",") };
	const char *size = text[name.len] ? text + name.len + 1 : NULL;
	enum pd_call_graph mode = PD_CALL_GRAPH_AUTO;
	uint64_t frames = 0;

	while (mode < PD_CALL_GRAPH_NONE && !pd_str_is(name, names[mode]))
		mode++;
	if (!pd_str_is(name, names[mode]) || (size && mode >= PD_CALL_GRAPH_LBR))
		pd_die("--call-graph takes auto[,SIZE], fp[,DEPTH], dwarf[,SIZE], lbr or none, not '%s'",
		       text);
	opt->sampling.call_graph = mode;
	opt->sampling.stack_bytes = mode == PD_CALL_GRAPH_DWARF ? DWARF_STACK_BYTES : 0;
	if (size && mode == PD_CALL_GRAPH_FP) {
		long limit = pd_perf_setting("max_stack", UINT16_MAX);

		if (!pd_str_to_u64(pd_str(size), &frames) || !frames ||
		    frames > (uint64_t)PD_MIN(limit, UINT16_MAX))
			pd_die("--call-graph fp takes a depth up to kernel.perf_event_max_stack, which is %ld",
			       limit);
	} else if (size) {
		uint64_t bytes = parse_size("--call-graph", size, 1, 65536);

		opt->sampling.stack_bytes = PD_MIN((bytes + 7) / 8 * 8, MAX_STACK_BYTES);
	}
	opt->sampling.max_frames = frames;
}

static int add_blocked_time(struct options *opt, enum pd_blocked_time mode, struct pd_error *err)
{
	if (opt->sampling.blocked == mode)
		return 0;
	if (opt->sampling.blocked)
		pd_usage_error("--wall includes what --off-cpu records; give one of them");
	opt->sampling.blocked = mode;
	opt->sampling.switch_event = opt->sampling.events.all.count;
	return pd_event_list_parse(
		&opt->sampling.events,
		mode == PD_BLOCKED_WALL ? "context-switches,cpu-clock" : "context-switches", err);
}

static int take_sampling_option(struct options *opt, int key, struct pd_error *err)
{
	switch (key) {
	case 'e':
		return pd_event_list_parse(&opt->sampling.events, optarg, err);
	case OPTION_FILTER:
		return pd_event_list_filter(&opt->sampling.events, optarg, err);
	case OPTION_MEM:
		opt->sampling.memory = opt->sampling.data_addresses = true;
		return pd_event_list_add_memory(&opt->sampling.events, err);
	case OPTION_OFF_CPU:
		return add_blocked_time(opt, PD_BLOCKED_OFF_CPU, err);
	case OPTION_WALL:
		return add_blocked_time(opt, PD_BLOCKED_WALL, err);
	case 'F':
		opt->sampling.frequency =
			strcmp(optarg, "max")
				? pd_option_integer(1, INT_MAX)
				: (uint64_t)pd_perf_setting("max_sample_rate", 100000);
		return 0;
	case 'c':
		opt->sampling.period = pd_option_integer(1, INT64_MAX);
		return 0;
	case 'g':
		/* As in perf, it yields to a --call-graph that chose a way. */
		if (opt->sampling.call_graph == PD_CALL_GRAPH_UNSET ||
		    opt->sampling.call_graph == PD_CALL_GRAPH_NONE)
			opt->sampling.call_graph = PD_CALL_GRAPH_FP;
		return 0;
	case OPTION_CALL_GRAPH:
		parse_call_graph(opt, optarg);
		return 0;
	default:
		return pd_search_option(&opt->search, key, optarg, err);
	}
}

/* As in perf, 10M is a size and 10m a time. */
static void parse_switch(struct options *opt, const char *text)
{
	const char *unit = text + strspn(text, "0123456789.");

	opt->switches = true;
	if (*unit && unit > text && strchr("BKMG", *unit))
		opt->switch_size = parse_size("--switch-output", text, 1, INT64_MAX);
	else if (*unit && unit > text)
		opt->switch_time = pd_option_duration() ?: 1;
	else if (strcmp(text, "signal"))
		pd_usage_error(
			"--switch-output takes a size such as 100M, a time such as 30s or 10m, or signal, not '%s'",
			text);
}

static int take_option(struct options *opt, int key, struct pd_error *err)
{
	switch (key) {
	case 'a':
	case 'C':
	case 'p':
	case 't':
	case 'u':
	case 'G':
	case PD_OPTION_CHILDREN:
	case PD_OPTION_COMM:
		return pd_target_option(&opt->sampling.target, key, optarg, err);
	case 'i':
		opt->sampling.no_inherit = true;
		break;
	case 'd':
		opt->sampling.data_addresses = true;
		break;
	case 'b':
		opt->sampling.branches = true;
		break;
	case 'o':
		opt->output = optarg;
		break;
	case 'z':
		opt->compress = true;
		break;
	case OPTION_WAKERS:
		opt->sampling.wakers = true;
		break;
	case OPTION_SWITCH_OUTPUT:
		parse_switch(opt, optarg);
		break;
	case OPTION_LAST:
		opt->last = pd_option_duration() ?: 1;
		break;
	case OPTION_SWITCH_MAX_FILES:
		opt->max_files = pd_option_integer(1, INT_MAX);
		break;
	case OPTION_SWITCH_COMMAND:
		opt->switch_command = optarg;
		break;
	case OPTION_MAX_SIZE:
		opt->max_output = parse_size("--max-size", optarg, 1, INT64_MAX);
		break;
	case OPTION_BACKLOG:
		opt->sampling.max_backlog = parse_size("--backlog", optarg, 1, INT64_MAX);
		break;
	case 'm':
		opt->sampling.ring_bytes =
			parse_size("--mmap-pages", optarg, getpagesize(), MAX_RING_SIZE);
		break;
	case OPTION_NO_RUNTIMES:
		opt->no_runtimes = true;
		break;
	case 'q':
		opt->quiet = true;
		break;
	case 'v':
		opt->verbose = true;
		break;
	default:
		return take_sampling_option(opt, key, err);
	}
	return 0;
}

bool options_use_stdout(const struct options *opt)
{
	return !opt->output || !strcmp(opt->output, "-") || !strcmp(opt->output, "/dev/stdout");
}

/* Tracepoints, probes and breakpoints give lines that a person can read as they come. */
static bool only_traces(const struct pd_event_list *events)
{
	for (size_t i = 0; i < events->all.count; i++)
		if (events->all.items[i].attr.type != PERF_TYPE_TRACEPOINT &&
		    events->all.items[i].attr.type != PERF_TYPE_BREAKPOINT)
			return false;
	return events->all.count > 0;
}

static void check_together(const struct options *opt)
{
	if (opt->sampling.frequency && opt->sampling.period)
		pd_usage_error("-F and -c both set the rate; give one of them");
	if (opt->switches && opt->last)
		pd_usage_error(
			"--switch-output keeps everything, and --last only the latest; give one of them");
	if ((opt->max_files || opt->switch_command) && !options_make_series(opt))
		pd_usage_error(
			"--switch-max-files and --switch-command need --switch-output or --last");
	if (options_make_series(opt) && options_use_stdout(opt))
		pd_usage_error("--switch-output and --last write files; give -o a file's name");
	if (opt->sampling.wakers && !opt->sampling.blocked)
		pd_usage_error("--wakers needs --off-cpu or --wall");
	if (opt->compress && !opt->output)
		pd_usage_error("-z needs -o; to compress the sample stream, pipe it through zstd");
	if (options_use_stdout(opt) && fcntl(STDOUT_FILENO, F_GETFD) < 0)
		pd_usage_error("standard output is closed; redirect it, or give -o FILE");
	if (opt->output && options_use_stdout(opt) && isatty(STDOUT_FILENO))
		pd_usage_error("-o - writes binary data; send it to a pipe or a file");
	if (opt->sampling.branches && opt->sampling.call_graph == PD_CALL_GRAPH_LBR)
		pd_usage_error(
			"-b and --call-graph lbr both need the branch records; give one of them");
	if (opt->sampling.blocked && opt->sampling.target.some_cpus)
		pd_usage_error(
			"a thread may wake on any CPU, so --off-cpu and --wall cannot go with -C");
	if (opt->sampling.blocked &&
	    (opt->sampling.branches || opt->sampling.call_graph == PD_CALL_GRAPH_LBR))
		pd_usage_error("a context switch has no branch records for --off-cpu or --wall");
}

void options_parse(struct options *opt, int argc, char **argv)
{
	struct pd_error err;

	*opt = (struct options){ .sampling.max_backlog = PD_DEFAULT_BACKLOG, .argv = argv };
	for (int key; (key = pd_next_option(&command, argc, argv)) != -1;)
		if (take_option(opt, key, &err) < 0)
			pd_die("%s", err.text);
	if (optind < argc)
		opt->workload = argv + optind;
	if (!opt->output && (options_make_series(opt) ||
			     (isatty(STDOUT_FILENO) && !only_traces(&opt->sampling.events))))
		opt->output = "perf.data";
	check_together(opt);
	opt->sampling.events.warn = pd_warn;
	opt->sampling.target.can_filter = true;
	opt->sampling.note = opt->sampling.target.note = opt->quiet ? NULL : pd_warn;
	/* perf's unwinder reads a file's tables through the mappings that hold no code. */
	opt->sampling.data_mappings =
		opt->sampling.data_addresses ||
		(opt->output && opt->sampling.call_graph == PD_CALL_GRAPH_DWARF);
	if (pd_target_settle(&opt->sampling.target, opt->workload != NULL, &err) < 0)
		pd_die("%s", err.text);
}
