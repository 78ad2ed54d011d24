#include <inttypes.h>
#include <unistd.h>

#include "cli/output.h"
#include "cmd/hist/hist.h"
#include "profile/options.h"

enum {
	BY = PD_LONG_ONLY,
	TSV,
	BINS
};

enum {
	ROWS_ON_A_TERMINAL = 15
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary = "Show how the samples' weights, or a field's values, are distributed.",
	.example = "pd-span perf.data | pd-hist --by span",
	.options =
		(const struct pd_option[]){
			{ BY, "by", "KEYS",
			  "comm, pid, tid, cpu, object, function, line, ip, or fields" },
			{ PD_OPTION_WEIGHT, "weight", "FIELD",
			  "take a field's values instead of the weights" },
			{ 'e', "event", "EVENT", "take this event (default: the first)" },
			{ 'n', "rows", "N", "print N rows; 0 for all (on a terminal: 15)" },
			{ BINS, "bins", NULL,
			  "draw every row's histogram; with --tsv, list the bins" },
			{ TSV, "tsv", NULL, "print tab-separated columns for scripts" },
			{ 0 },
		},
};

static void parse_options(int argc, char **argv, struct hist *hist, struct pd_input_options *input)
{
	for (int key; (key = pd_next_option(&command, argc, argv)) != -1;) {
		hist->tsv |= key == TSV;
		hist->bins |= key == BINS;
		if (key == BY)
			pd_rows_add_keys(&hist->rows, optarg);
		else if (key == PD_OPTION_WEIGHT)
			hist->field = strcmp(optarg, "period") ? optarg : NULL;
		else if (key == 'e')
			input->event = optarg;
		else if (key == 'n')
			hist->max_rows = pd_option_integer(0, UINT32_MAX) ?: SIZE_MAX;
	}
	if (!hist->max_rows)
		hist->max_rows =
			!hist->tsv && isatty(STDOUT_FILENO) ? ROWS_ON_A_TERMINAL : SIZE_MAX;
	pd_rows_ask_for_names(&hist->rows, input);
}

static uint32_t row_of(struct hist *hist, struct pd_sample sample)
{
	uint32_t context = pd_rows_context(&hist->rows, &sample), entry;
	const char *last = memrchr(sample.stack.ptr, ';', sample.stack.len);

	/* Only the leaf is needed, though a raw one may take its object from the frames before it.
	 */
	if (!pd_rows_have_frame_keys(&hist->rows))
		sample.stack.len = 0;
	else if (last && last + 1 < sample.stack.ptr + sample.stack.len && last[1] != '+')
		sample.stack = pd_str_between(last + 1, sample.stack.ptr + sample.stack.len);
	entry = pd_profile_add(&hist->profile, &sample, context);
	if (entry == hist->row_by_entry.count)
		pd_vec_push(&hist->row_by_entry,
			    *pd_rows_of_entry(&hist->rows, &hist->profile, entry, true).frames);
	return hist->row_by_entry.items[entry];
}

static void add(struct hist *hist, const struct pd_sample *sample, const char *name)
{
	pd_weight value = sample->weight;
	struct group *group;
	uint32_t row;

	if (!hist->field && sample->count > 1)
		pd_die("%s:%zu: merged samples have lost their own weights; leave out pd-decode --merge",
		       name, sample->line);
	if (hist->field && !pd_sample_number(sample, hist->field, &value)) {
		hist->without_number += sample->count;
		return;
	}
	row = row_of(hist, *sample);
	group = pd_vec_at(&hist->groups, row);
	group->row = row;
	pd_distribution_add(&group->values, value, sample->count);
	if (group->values.sum > PD_WEIGHT_MAX)
		pd_die("%s:%zu: the total passes the limit of 2^64 - 1", name, sample->line);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	if (a->values.sum != b->values.sum)
		return a->values.sum > b->values.sum ? -1 : 1;
	return a->row < b->row ? -1 : 1;
}

/* Says what is missing. */
static bool has_values(const struct hist *hist)
{
	if (hist->without_number)
		pd_warn("%" PRIu64
			" of the samples had a negative number or none for '%s', and are left out",
			hist->without_number, hist->field);
	for (size_t i = 0; hist->groups.count && i < hist->rows.keys.count; i++) {
		if (!hist->rows.keys.items[i].seen) {
			pd_warn("no sample has a value for the key '%s'",
				hist->rows.keys.items[i].name);
			return false;
		}
	}
	return hist->groups.count;
}

int main(int argc, char **argv)
{
	struct hist hist = { .profile.commands = PD_NO_COMMANDS };
	struct pd_events *events = &hist.profile.totals.events;
	struct pd_input_options options = { .one_event = true };
	struct pd_sample sample;
	struct pd_input *input;
	bool printable;
	int status;

	parse_options(argc, argv, &hist, &options);
	input = pd_input_open(argv + optind, argc - optind, &options, &hist.profile.totals);
	while (pd_input_next(input, &sample))
		add(&hist, &sample, pd_input_name(input));
	printable = has_values(&hist);
	if (printable) {
		for (size_t i = 0; i < hist.groups.count; i++)
			pd_distribution_sort(&hist.groups.items[i].values);
		qsort(hist.groups.items, hist.groups.count, sizeof(struct group), compare_groups);
		print_hist(&hist, &events->all.items[pd_events_first(events)]);
	}
	status = pd_input_close(input);
	for (size_t i = 0; i < hist.groups.count; i++)
		pd_distribution_release(&hist.groups.items[i].values);
	free(hist.groups.items);
	free(hist.row_by_entry.items);
	pd_rows_release(&hist.rows);
	pd_profile_release(&hist.profile);
	return printable ? status : PD_EXIT_TROUBLE;
}
