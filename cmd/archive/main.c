/* pd-archive: take a recording to another machine, and look after the store. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "archive/pack.h"
#include "archive/unpack.h"
#include "base/file.h"
#include "base/load.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cmd/archive/store.h"
#include "text/columns.h"
#include "text/lines.h"

enum {
	PACK,
	UNPACK = PD_LONG_ONLY,
	LIST,
	PRUNE,
	SOURCES
};

static const struct pd_option option_table[] = {
	{ SOURCES, "sources", NULL, "pack the source files that were sampled too" },
	{ UNPACK, "unpack", NULL, "put an archive's recording here, and the rest in the store" },
	{ LIST, "list", NULL, "list the store's files, in the order that they are dropped" },
	{ PRUNE, "prune", NULL, "trim the store to SIZE, or of all that can be had again" },
	PD_SEARCH_OPTIONS,
	{ 0 },
};

static const struct pd_command command = {
	.operands = "[RECORDING | ARCHIVE | SIZE]",
	.summary =
		"Pack a perf.data or a sample stream with all that names it, for another machine.\n"
		"With no operand, read standard input, or perf.data if that is a terminal.",
	.example = "pd-archive perf.data | ssh laptop pd-archive --unpack",
	.options = option_table,
};

struct options {
	int mode;
	const char *operand; /* or NULL */
	bool with_sources;
	struct pd_search search;
};

static void parse_options(int argc, char **argv, struct options *options)
{
	bool packs = false;
	struct pd_error err;

	*options = (struct options){ .mode = PACK, .search.warn = pd_warn };
	for (int key; (key = pd_next_option(&command, argc, argv)) != -1;) {
		if (key == UNPACK || key == LIST || key == PRUNE) {
			if (options->mode != PACK && options->mode != key)
				pd_usage_error("give only one of --unpack, --list and --prune");
			options->mode = key;
			continue;
		}
		packs = true;
		options->with_sources |= key == SOURCES;
		if (pd_search_option(&options->search, key, optarg, &err) < 0)
			pd_die("%s", err.text);
	}
	if (packs && options->mode != PACK)
		pd_usage_error("--unpack, --list and --prune take no other option");
	if (argc - optind > (options->mode != LIST))
		pd_usage_error("%s: one operand too many", argv[argc - 1]);
	options->operand = argv[optind];
}

/* "packed perf.data with 5 binaries, 1 debug file and 1 list of kernel symbols". */
static void report(const char *verb, const char *recordings, const struct pd_archive_counts *counts)
{
	const struct {
		size_t count;
		const char *one, *many;
	} kinds[] = {
		{ counts->binaries, "binary", "binaries" },
		{ counts->debug_files, "debug file", "debug files" },
		{ counts->symbol_lists, "list of kernel symbols", "lists of kernel symbols" },
		{ counts->jit_files, "JIT file", "JIT files" },
		{ counts->sources, "source file", "source files" },
	};
	struct pd_buf line = { 0 };

	pd_buf_add_text(&line, recordings);
	for (size_t i = 0; i < PD_COUNT(kinds); i++)
		if (kinds[i].count)
			pd_buf_printf(&line, "%s%zu %s", line.len ? ", " : "", kinds[i].count,
				      kinds[i].count == 1 ? kinds[i].one : kinds[i].many);
	pd_warn("%s %s", verb, line.len ? pd_buf_cstr(&line) : "nothing");
	pd_buf_release(&line);
}

/* The recording is read twice, so a pipe goes to a temporary file first. Gives a path for free().
 */
static char *lasting_path(const char *operand)
{
	bool is_input = !strcmp(operand, "-");
	struct pd_error err;
	struct stat status;
	static char block[1 << 16];
	int from, to;

	if (!is_input && stat(operand, &status) == 0 &&
	    (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return pd_strdup(operand);
	if ((from = is_input ? STDIN_FILENO : open(operand, O_RDONLY | O_CLOEXEC)) < 0)
		pd_die("%s: %m", operand);
	if ((to = pd_temporary_file(&err)) < 0)
		pd_die("%s", err.text);
	pd_outlive_interrupt(from);
	for (ssize_t got; (got = read(from, block, sizeof(block)));)
		if (got < 0 ? errno != EINTR : pd_write_all(to, block, got) < 0)
			pd_die("%s: cannot copy it to a temporary file: %m", operand);
	return pd_format("/proc/self/fd/%d", to);
}

static bool is_perf_data(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char magic[8] = "";
	bool is_folder;

	if (fd < 0)
		pd_die("%s: %m", path);
	is_folder = read(fd, magic, sizeof(magic)) < 0 && errno == EISDIR;
	close(fd);
	return is_folder || pd_load_u64(magic, false) == PD_PERF_MAGIC ||
	       pd_load_u64(magic, true) == PD_PERF_MAGIC;
}

static int read_perf_data(char *path, struct pd_needs *needs)
{
	struct pd_perfdata reader = { .recording.warn = pd_warn };
	struct pd_error err;
	int result;

	if (pd_perfdata_open(&reader, path, &err) < 0)
		pd_die("%s", err.text);
	result = pd_needs_add_recording(needs, &reader, &err);
	if (result < 0)
		pd_warn("%s", err.text);
	pd_perfdata_close(&reader);
	return result < 0 ? PD_EXIT_TROUBLE : PD_EXIT_DONE;
}

static int read_stream(char *path, struct pd_needs *needs)
{
	struct pd_input_options options = { .accept_raw = true,
					    .accept_mixed_units = true,
					    .accept_two_counts = true };
	struct pd_totals totals = { 0 };
	struct pd_input *input = pd_input_open(&path, 1, &options, &totals);
	struct pd_sample sample;
	bool has_samples = false;
	int status;

	while (pd_input_next(input, &sample)) {
		if (sample.format != PD_FORMAT_STREAM)
			pd_die("%s: it has its names and needs no other file; pd-archive packs a perf.data or a sample stream",
			       pd_input_name(input));
		pd_needs_add_sample(needs, &sample);
		has_samples = true;
	}
	status = pd_input_close(input);
	pd_events_release(&totals.events);
	if (!has_samples)
		exit(PD_EXIT_TROUBLE);
	return status;
}

/* Replace the stream with a copy in which the lines that need JIT files can find them. */
static char *with_jit_key(char *path, uint64_t key)
{
	struct pd_lines lines = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	struct pd_buf out = { 0 };
	struct pd_error err;
	struct pd_line line;
	int copy = pd_temporary_file(&err);

	if (copy < 0)
		pd_die("%s", err.text);
	for (; pd_lines_peek(&lines, 0, &line); out.len = 0) {
		struct pd_sample sample = { 0 };

		pd_buf_add_str(&out, line.text);
		if (pd_parse_stream_line(line.text, &sample, &err) == 0 &&
		    pd_sample_needs_jit_key(&sample))
			pd_buf_printf(&out, "\tstarted=%" PRIu64, key);
		pd_buf_add(&out, "\n", line.terminated);
		if (pd_write_all(copy, out.ptr, out.len) < 0)
			pd_die("%s: cannot copy it to a temporary file: %m", path);
		pd_lines_consume(&lines, line.next, 1);
	}
	close(lines.fd);
	pd_lines_release(&lines);
	pd_buf_release(&out);
	free(path);
	return pd_format("/proc/self/fd/%d", copy);
}

/* One that --unpack will accept. */
static char *name_in_archive(const char *operand, const char *otherwise)
{
	struct pd_str name = pd_str(operand);

	while (pd_str_ends(name, "/"))
		name.len--;
	name = pd_str_basename(name);
	while (pd_str_skip(&name, ".") || pd_str_skip(&name, "-"))
		continue;
	return pd_is_plain_name(name) ? pd_strndup(name.ptr, name.len) : pd_strdup(otherwise);
}

static int pack(const struct options *options)
{
	const char *operand = options->operand ?: isatty(STDIN_FILENO) ? "perf.data" : "-";
	struct pd_needs needs = { .search = &options->search };
	struct pd_packer packer = { .needs = &needs, .with_sources = options->with_sources };
	struct pd_error err;
	char *path, *name;
	bool is_binary;
	int status;

	if (isatty(STDOUT_FILENO))
		pd_die("an archive is not for a terminal; add > run.tar.zst");
	packer.path = path = lasting_path(operand);
	is_binary = is_perf_data(path);
	packer.name = name = name_in_archive(strcmp(path, operand) ? "" : operand,
					     is_binary ? "perf.data" : "samples.txt");
	status = is_binary ? read_perf_data(path, &needs) : read_stream(path, &needs);
	if (!is_binary && needs.jit_key)
		packer.path = path = with_jit_key(path, needs.jit_key);
	if (pd_pack(&packer, STDOUT_FILENO, &err) < 0)
		pd_die("%s", err.text);
	report("packed", name, &packer.counts);
	if (needs.has_stack_copies)
		pd_warn("%s holds copies of stack memory, which may hold secrets such as passwords and the environment; to leave them out, pack the output of pd-decode",
			name);
	pd_needs_release(&needs);
	free(name);
	free(path);
	return status;
}

static int unpack(const char *operand)
{
	bool is_input = !operand || !strcmp(operand, "-");
	int fd = is_input ? STDIN_FILENO : open(operand, O_RDONLY | O_CLOEXEC), result;
	struct pd_store store;
	struct pd_unpacker unpacker = { is_input ? "standard input" : operand, AT_FDCWD, &store,
					.warn = pd_warn };
	struct pd_error err;

	if (fd < 0)
		pd_die("%s: %m", operand);
	if (isatty(fd))
		pd_usage_error("give the archive to unpack");
	if (pd_store_open(&store, true, &err) < 0)
		pd_die("%s", err.text);
	result = pd_unpack_archive(&unpacker, fd, &err);
	if (result < 0)
		pd_warn("%s", err.text);
	report("unpacked", pd_buf_cstr(&unpacker.recordings), &unpacker.counts);
	pd_buf_release(&unpacker.recordings);
	pd_store_close(&store);
	return result < 0 || unpacker.counts.left_out ? PD_EXIT_TROUBLE : PD_EXIT_DONE;
}

int main(int argc, char **argv)
{
	static struct options options;

	parse_options(argc, argv, &options);
	switch (options.mode) {
	case UNPACK:
		return unpack(options.operand);
	case LIST:
		return list_store();
	case PRUNE:
		return prune_store(options.operand);
	default:
		return pack(&options);
	}
}
