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
	OPTION_MAX_SIZE,
	OPTION_BACKLOG,
};

enum {

	DWARF_STACK_BYTES = 8192, /* as in perf */
	MAX_STACK_BYTES = 65528,
	DEFAULT_BACKLOG = 256 << 20,
	LARGEST_RING = 1 << 30,
};

static const struct pd_option option_table[] = {
	{ 'a', "all-cpus", NULL, "record every task on every CPU" },
	{ 'C', "cpu", "LIST", "record on these CPUs only, as 0-3,8" },
	{ 'p', "pid", "PID", "record these running processes" },
	{ 't', "tid", "TID", "record these running threads" },
	{ 'i', "no-inherit", NULL, "leave out new threads and children" },
	{ 'e', "event", "EVENT", "sample these events (default: cycles, else cpu-clock)" },
	{ OPTION_FILTER, "filter", "EXPRESSION", "keep the matching hits of the last -e" },
	{ 'F', "freq", "HZ", "samples a second, or max (default: 999)" },
	{ 'c', "count", "N", "sample once in N events instead" },
	{ 'g', NULL, NULL, "the same as --call-graph fp" },
	{ OPTION_CALL_GRAPH, "call-graph", "auto|fp|dwarf|lbr|none",
	  "how to find callers; auto,SIZE and dwarf,SIZE copy SIZE bytes" },
	{ 'd', "data", NULL, "record data addresses and their mappings" },
	{ OPTION_MEM, "mem", NULL, "sample loads and stores, with latency and level" },
	{ 'b', "branch-any", NULL, "record the last branches taken" },
	{ OPTION_OFF_CPU, "off-cpu", NULL, "weigh stacks by how long they were blocked" },
	{ OPTION_WALL, "wall", NULL, "weigh stacks by running and waiting time together" },
	{ 'o', "output", "FILE", "write a perf.data file; - for the pipe form" },
	{ 'z', "compress", NULL, "compress it with zstd" },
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
		[CALL_GRAPH_AUTO] = "auto",   [CALL_GRAPH_FP] = "fp",
		[CALL_GRAPH_DWARF] = "dwarf", [CALL_GRAPH_LBR] = "lbr",
		[CALL_GRAPH_NONE] = "none",
	};
	struct pd_str name = { text, strcspn(text, ",") };
	const char *size = text[name.len] ? text + name.len + 1 : NULL;
	enum call_graph mode = CALL_GRAPH_AUTO;
	uint64_t frames = 0;

	while (mode < CALL_GRAPH_NONE && !pd_str_is(name, names[mode]))
		mode++;
	if (!pd_str_is(name, names[mode]) || (size && mode >= CALL_GRAPH_LBR))
		pd_die("--call-graph takes auto[,SIZE], fp[,DEPTH], dwarf[,SIZE], lbr or none, not '%s'",
		       text);
	opt->call_graph = mode;
	opt->stack_bytes = mode == CALL_GRAPH_DWARF ? DWARF_STACK_BYTES : 0;
	if (size && mode == CALL_GRAPH_FP) {
		long limit = pd_perf_setting("max_stack", UINT16_MAX);

		if (!pd_str_to_u64(pd_str(size), &frames) || !frames ||
		    frames > (uint64_t)PD_MIN(limit, UINT16_MAX))
			pd_die("--call-graph fp takes a depth up to kernel.perf_event_max_stack, which is %ld",
			       limit);
	} else if (size) {
		uint64_t bytes = parse_size("--call-graph", size, 1, 65536);

		opt->stack_bytes = PD_MIN((bytes + 7) / 8 * 8, MAX_STACK_BYTES);
	}
	opt->most_frames = frames;
}

static int add_blocked_time(struct options *opt, enum blocked_time mode, struct pd_error *err)
{
	if (opt->blocked == mode)
		return 0;
	if (opt->blocked)
		pd_usage_error("--wall includes what --off-cpu records; give one of them");
	opt->blocked = mode;
	opt->switch_event = opt->events.all.count;
	return pd_event_list_parse(
		&opt->events,
		mode == BLOCKED_WALL ? "context-switches,cpu-clock" : "context-switches", err);
}

static int take_sampling_option(struct options *opt, int key, struct pd_error *err)
{
	switch (key) {
	case 'e':
		return pd_event_list_parse(&opt->events, optarg, err);
	case OPTION_FILTER:
		return pd_event_list_filter(&opt->events, optarg, err);
	case OPTION_MEM:
		opt->memory = opt->data_addresses = true;
		return pd_event_list_add_memory(&opt->events, err);
	case OPTION_OFF_CPU:
		return add_blocked_time(opt, BLOCKED_OFF_CPU, err);
	case OPTION_WALL:
		return add_blocked_time(opt, BLOCKED_WALL, err);
	case 'F':
		opt->frequency = strcmp(optarg, "max")
					 ? pd_option_integer(1, INT_MAX)
					 : (uint64_t)pd_perf_setting("max_sample_rate", 100000);
		return 0;
	case 'c':
		opt->period = pd_option_integer(1, INT64_MAX);
		return 0;
	case 'g':
		/* As in perf, it yields to a --call-graph that chose a way. */
		if (opt->call_graph == CALL_GRAPH_UNSET || opt->call_graph == CALL_GRAPH_NONE)
			opt->call_graph = CALL_GRAPH_FP;
		return 0;
	case OPTION_CALL_GRAPH:
		parse_call_graph(opt, optarg);
		return 0;
	default:
		return pd_search_option(&opt->search, key, optarg, err);
	}
}

static int take_option(struct options *opt, int key, struct pd_error *err)
{
	switch (key) {
	case 'a':
	case 'C':
	case 'p':
	case 't':
		return pd_target_option(&opt->target, key, optarg, err);
	case 'i':
		opt->no_inherit = true;
		break;
	case 'd':
		opt->data_addresses = true;
		break;
	case 'b':
		opt->branches = true;
		break;
	case 'o':
		opt->output = optarg;
		break;
	case 'z':
		opt->compress = true;
		break;
	case OPTION_MAX_SIZE:
		opt->most_output = parse_size("--max-size", optarg, 1, INT64_MAX);
		break;
	case OPTION_BACKLOG:
		opt->most_backlog = parse_size("--backlog", optarg, 1, INT64_MAX);
		break;
	case 'm':
		opt->ring_bytes = parse_size("--mmap-pages", optarg, getpagesize(), LARGEST_RING);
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

bool options_inherit(const struct options *opt)
{
	return !opt->no_inherit &&
	       (opt->target.scope == PD_SCOPE_WORKLOAD || opt->target.pids.count);
}

static void check_together(const struct options *opt)
{
	if (opt->frequency && opt->period)
		pd_usage_error("-F and -c both set the rate; give one of them");
	if (opt->compress && !opt->output)
		pd_usage_error("-z needs -o; to compress the sample stream, pipe it through zstd");
	if (options_use_stdout(opt) && fcntl(STDOUT_FILENO, F_GETFD) < 0)
		pd_usage_error("standard output is closed; redirect it, or give -o FILE");
	if (opt->output && options_use_stdout(opt) && isatty(STDOUT_FILENO))
		pd_usage_error("-o - writes binary data; send it to a pipe or a file");
	if (opt->branches && opt->call_graph == CALL_GRAPH_LBR)
		pd_usage_error(
			"-b and --call-graph lbr both need the branch records; give one of them");
	if (opt->blocked && opt->target.some_cpus)
		pd_usage_error(
			"a thread may wake on any CPU, so --off-cpu and --wall cannot go with -C");
	if (opt->blocked && (opt->branches || opt->call_graph == CALL_GRAPH_LBR))
		pd_usage_error("a context switch has no branch records for --off-cpu or --wall");
}

void options_parse(struct options *opt, int argc, char **argv)
{
	struct pd_error err;

	*opt = (struct options){ .most_backlog = DEFAULT_BACKLOG, .argv = argv };
	for (int key; (key = pd_next_option(&command, argc, argv)) != -1;)
		if (take_option(opt, key, &err) < 0)
			pd_die("%s", err.text);
	if (optind < argc)
		opt->workload = argv + optind;
	check_together(opt);
	if (pd_target_settle(&opt->target, opt->workload != NULL, &err) < 0)
		pd_die("%s", err.text);
}
