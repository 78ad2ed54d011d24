#include "cmd/diff/runs.h"

#include <dirent.h>
#include <sys/stat.h>

#include "cli/output.h"

/* Whether a frame is a part of the function that called it, which another build may not split. */
static bool continues(const struct names *names, uint32_t caller, uint32_t frame)
{
	const struct spelling *spellings = names->spelling_by_frame.items;

	return spellings[frame].is_fragment && !spellings[caller].is_fragment &&
	       names->function_by_frame.items[frame] == names->function_by_frame.items[caller];
}

/* Rewrite each stack without the frames that are no part of the comparison. */
static void simplify_stacks(struct runs *runs)
{
	struct pd_stacks *table = &runs->profile.stacks;
	uint32_t id =
		pd_stacks_add(table, &(struct pd_sample){ .stack = PD_STR("[unknown]") }, false);
	const struct pd_stack unknown = table->stacks.items[id];

	names_update(&runs->names, table);
	for (id = 0; id < table->stacks.count; id++) {
		struct pd_stack stack = table->stacks.items[id];
		uint32_t *kept = (uint32_t *)stack.frames, depth = 0, caller = PD_NO_ID;
		bool drop_command =
			runs->no_comm && stack.depth && table->frames.items[*kept].folded;

		for (size_t i = drop_command; i < stack.depth; i++) {
			uint32_t frame = stack.frames[i];

			if (caller == PD_NO_ID || !continues(&runs->names, caller, frame))
				kept[depth++] = frame;
			caller = frame;
		}
		table->stacks.items[id] = depth ? (struct pd_stack){ kept, depth } : unknown;
	}
}

static void check_event(struct runs *runs, const struct pd_text_event *event, const char *file)
{
	if (!strcmp(event->name, "-"))
		return;
	if (!runs->event)
		runs->event = pd_strdup(event->name);
	if (!runs->unit && event->unit)
		runs->unit = pd_strdup(event->unit);
	if (!runs->normalize && strcmp(runs->event, event->name))
		pd_die("%s: this run has the event %s, and another has %s; pick one with --event, "
		       "or compare shares with --normalize",
		       file, event->name, runs->event);
}

/* The runs of a side are averaged, so they must be in one unit. Folded text does not say its own,
 * and may stand against any other on the opposite side. */
static void check_unit(struct runs *runs, enum side side, const struct pd_text_event *event,
		       const char *file)
{
	static const char *const names[] = { "", "folded stacks", "samples without periods",
					     "samples with periods" };
	enum measure_kind kind = event->folded					? FOLDED_COUNTS
				 : event->lacks_periods && !runs->count_samples ? SAMPLE_COUNTS
										: PERIODS;
	enum measure_kind other = runs->kinds[side];

	if (!other && kind > FOLDED_COUNTS && runs->kinds[!side] > FOLDED_COUNTS &&
	    !pd_event_is_tracepoint(pd_str(event->name)))
		other = runs->kinds[!side];
	if (other && other != kind && !runs->normalize)
		pd_die("%s: this run has %s, and another has %s, so their units may differ; fold them all, or compare shares with --normalize",
		       file, names[kind], names[other]);
	runs->kinds[side] = kind;
}

/* The recorder's own options end at the first word that can be neither one nor its argument. */
static void read_command(struct run *run, struct pd_str rest)
{
	static const char *const attaching[] = { "-p", "--pid", "-t", "--tid", "-a", "--all-cpus",
						 "-C", "--cpu", "-u", "--uid", "-G", "--comm" };
	struct pd_str word;
	bool may_be_argument = true;

	pd_str_split(&rest, ' ', &word);
	while (pd_str_split(&rest, ' ', &word) && !pd_str_is(word, "--") &&
	       (may_be_argument || pd_str_starts(word, "-"))) {
		for (size_t i = 0; i < PD_COUNT(attaching); i++)
			run->is_attached |= pd_str_starts(word, attaching[i]);
		may_be_argument = pd_str_starts(word, "-") || pd_str_is(word, "record");
	}
	run->is_launched = !run->is_attached;
}

static bool read_seconds(struct pd_str line, const char *key, double *nanoseconds)
{
	pd_weight billionths;

	if (!pd_str_skip(&line, key) || !pd_weight_parse(pd_str_trim(line), &billionths))
		return false;
	*nanoseconds = (double)billionths;
	return true;
}

static void read_metadata(void *context, struct pd_str line)
{
	struct run *run = context;

	run->is_timed |= read_seconds(line, "#elapsed ", &run->elapsed);
	read_seconds(line, "#blocked ", &run->blocked);
	run->shares_cpus |= pd_str_starts(line, "#shared-cpus");
	run->ran_together |= pd_str_is(line, "#shared-cpus together");
	if (pd_str_skip(&line, "#command "))
		read_command(run, line);
}

static void read_samples(struct runs *runs, struct run *run, struct pd_input *input)
{
	uint64_t start = UINT64_MAX, end = 0, time;
	struct pd_sample sample;

	while (pd_input_next(input, &sample)) {
		if (runs->count_samples && sample.format != PD_FORMAT_FOLDED)
			sample.weight = sample.count * PD_WEIGHT_ONE;
		pd_profile_add(&runs->profile, &sample, (uint32_t)runs->all.count);
		run->weight += sample.weight;
		if (pd_sample_nanoseconds(&sample, &time)) {
			start = PD_MIN(start, time);
			end = PD_MAX(end, time);
		}
	}
	if (!run->is_timed && start < end)
		run->elapsed = (double)(end - start);
	run->end = runs->profile.entries.count;
}

static void read_run(struct runs *runs, enum side side, char *file)
{
	struct run run = { side, .first = runs->profile.entries.count, .elapsed = -1,
			   .blocked = -1 };
	struct pd_input_options options = { .reader = { .context = &run,
							.on_comment = read_metadata },
					    .one_event = true,
					    .event = runs->input.event,
					    .weight_field = runs->input.weight_field,
					    .accept_mixed_units = runs->count_samples };
	struct pd_totals totals = { 0 };
	struct pd_input *input = pd_input_open(&file, 1, &options, &totals);
	const struct pd_text_event *event;
	int status;

	read_samples(runs, &run, input);
	run.file = pd_strdup(pd_input_name(input));
	status = pd_input_close(input);
	run.losses = totals.losses;
	pd_vec_push(&runs->all, run);
	if (!run.weight && status)
		exit(status);
	if (!run.weight)
		pd_die("%s: every weight is 0, so there is nothing to compare", run.file);
	event = &totals.events.all.items[pd_events_first(&totals.events)];
	check_event(runs, event, run.file);
	check_unit(runs, side, event, run.file);
	pd_losses_merge(&runs->losses[side], &totals.losses);
	runs->samples = event->folded || (!runs->samples && runs->all.count > 1)
				? 0
				: runs->samples + event->samples;
	runs->status |= status;
	runs->weight[side] += run.weight;
	runs->count[side]++;
	pd_events_release(&totals.events);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return strcmp(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode) &&
	       !pd_is_recording_folder(path);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void read_side(struct runs *runs, enum side side, char *operand)
{
	struct dirent **entries;
	int count;

	if (!is_directory(operand)) {
		read_run(runs, side, operand);
		return;
	}
	count = scandir(operand, &entries, is_visible, versionsort);
	if (count < 0)
		pd_die("%s: %m", operand);
	for (int i = 0; i < count; i++) {
		char *file =
			pd_format("%s%s%s", operand, pd_str_ends(pd_str(operand), "/") ? "" : "/",
				  entries[i]->d_name);

		if (!is_directory(file))
			read_run(runs, side, file);
		free(file);
		free(entries[i]);
	}
	free(entries);
	if (!runs->count[side])
		pd_die("%s: no runs in this directory; put one profile in it for each", operand);
}

void runs_read(struct runs *runs, char *before, char *after)
{
	runs->profile.commands = runs->no_comm ? PD_NO_COMMANDS : PD_ALL_COMMANDS;
	/* AFTER goes first so that its spellings are the ones shown. */
	read_side(runs, AFTER, after);
	read_side(runs, BEFORE, before);
	if (runs->paired && runs->count[BEFORE] != runs->count[AFTER])
		pd_die("--paired needs as many runs on each side, not %zu and %zu",
		       runs->count[BEFORE], runs->count[AFTER]);
	simplify_stacks(runs);
}

long double runs_scale(const struct runs *runs, enum side side)
{
	if (!runs->normalize)
		return 1.0L / runs->count[side];
	return (long double)runs->weight[AFTER] / runs->weight[side] / runs->count[AFTER];
}

double runs_value(const struct runs *runs, size_t entry)
{
	const struct pd_entry *sum = &runs->profile.entries.items[entry];
	const struct run *run = &runs->all.items[sum->group];

	return (double)sum->weight / runs_divisor(runs, run) / (double)runs->count[run->side];
}

struct pd_tally runs_tally(const struct runs *runs, const struct run *run)
{
	struct pd_tally tally = { 0 };

	for (size_t i = run->first; i < run->end; i++)
		pd_tally_add(&tally, pd_entry_stack(&runs->profile, i),
			     runs->names.function_by_frame.items,
			     runs->profile.entries.items[i].weight, 1);
	return tally;
}

void runs_release(struct runs *runs)
{
	for (size_t i = 0; i < runs->all.count; i++)
		free(runs->all.items[i].file);
	free(runs->all.items);
	free(runs->event);
	free(runs->unit);
	names_release(&runs->names);
	pd_profile_release(&runs->profile);
}
