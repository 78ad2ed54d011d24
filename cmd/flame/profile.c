#include "profile.h"

#include "cli/input.h"
#include "cli/output.h"
#include "detection.h"
#include "names.h"
#include "text/escape.h"

enum {
	MAX_ENTRIES = 1 << 24
};

struct reading {
	struct profile *profile;
	const struct settings *settings;
	struct pd_input *input;

	/* All of these hold an id or an index plus 1. Few lists of frames occur in more than one
	 * command, so only those need a hash table. */
	PD_VEC(uint32_t) first_stacks; /* by the table's stack */
	struct pd_map other_stacks, track_ids;
	PD_VEC(uint32_t) sums; /* entries, by stack */

	struct pd_buf scratch;
	bool met_sample;

	struct detection detection;
};

/* The id of a pair of ids. A new pair gets next_id. */
static uint32_t pair_id(struct pd_map *ids, uint32_t first, uint32_t second, size_t next_id)
{
	uint64_t key = (uint64_t)first << 32 | second;
	uintptr_t found = (uintptr_t)pd_map_get(ids, key);

	if (found)
		return found - 1;
	pd_map_put(ids, key, (void *)(next_id + 1));
	return next_id;
}

static uint32_t add_stack(struct reading *reading, const struct pd_sample *sample)
{
	struct profile *profile = reading->profile;
	uint32_t frames_id = pd_stacks_add(&profile->table, sample);
	struct pd_stack frames = profile->table.stacks.items[frames_id];
	struct stack stack = { frames.frames, frames.depth, PD_NO_ID };
	uint32_t *first = pd_vec_at(&reading->first_stacks, frames_id), id;

	if (sample->format != PD_FORMAT_FOLDED)
		stack.command = pd_stacks_add_comm(&profile->table, sample->comm);
	if (!*first) {
		pd_vec_push(&profile->stacks, stack);
		*first = profile->stacks.count;
	}
	if (profile->stacks.items[*first - 1].command == stack.command)
		return *first - 1;
	id = pair_id(&reading->other_stacks, stack.command, frames_id, profile->stacks.count);
	if (id == profile->stacks.count)
		pd_vec_push(&profile->stacks, stack);
	return id;
}

static uint32_t add_track(struct reading *reading, const struct pd_sample *sample)
{
	struct profile *profile = reading->profile;
	struct pd_buf *label = &reading->scratch;
	struct track track = { .event = sample->event_id };
	uint32_t id;

	label->len = 0;
	pd_unescape(label, sample->comm);
	pd_buf_add_char(label, ' ');
	pd_buf_add_str(label, sample->tid);
	track.thread = pd_strings_add(&profile->threads, pd_buf_str(label));
	id = pair_id(&reading->track_ids, track.event, track.thread, profile->tracks.count);
	if (id == profile->tracks.count)
		pd_vec_push(&profile->tracks, track);
	return id;
}

static void add_entry(struct reading *reading, const struct entry *entry, bool keep_apart)
{
	struct profile *profile = reading->profile;
	uint32_t *sum = pd_vec_at(&reading->sums, entry->stack);

	if (!keep_apart && *sum) {
		profile->entries.items[*sum - 1].weight += entry->weight;
		profile->entries.items[*sum - 1].before += entry->before;
		return;
	}
	if (profile->entries.count == MAX_ENTRIES)
		pd_die("more than %d samples or stacks to keep apart; sum them with pd-fold or choose some with pd-grep",
		       MAX_ENTRIES);
	pd_vec_push(&profile->entries, *entry);
	if (!keep_apart)
		*sum = profile->entries.count;
}

/* Returns the id of its stack. */
static uint32_t add_sample(struct reading *reading, const struct pd_sample *sample,
			   pd_weight before)
{
	const struct settings *settings = reading->settings;
	struct profile *profile = reading->profile;
	struct entry entry = { sample->weight, before, .stack = add_stack(reading, sample) };
	bool folded = sample->format == PD_FORMAT_FOLDED;

	reading->met_sample = true;
	if (settings->html)
		entry.track = add_track(reading, sample);
	if (profile->timed && !pd_sample_nanoseconds(sample, &entry.time))
		profile->timed = false;
	if (!folded)
		pd_vec_at(&profile->events, sample->event_id)->samples++;
	add_entry(reading, &entry, settings->order == ORDER_TIME || (settings->html && !folded));
	return entry.stack;
}

static uint32_t add_two_counts(struct reading *reading, struct pd_sample sample)
{
	sample.stack = sample.stack_before_counts;
	return add_sample(reading, &sample, sample.first_count);
}

static void add_demanding_two_counts(struct reading *reading, const struct pd_sample *sample)
{
	const char *file = pd_input_name(reading->input);

	if (sample->format != PD_FORMAT_FOLDED)
		pd_die("%s: --diff needs folded stacks with two counts; make them with pd-diff --folded",
		       file);
	if (sample->two_counts) {
		add_two_counts(reading, *sample);
		return;
	}
	pd_warn("%s:%zu: --diff needs two counts; the line is left out", file, sample->line);
	reading->profile->incomplete = true;
}

/* Start over, with the first count of each line as the end of its last name. */
static void reread_with_one_count(struct reading *reading)
{
	struct profile *profile = reading->profile;
	struct pd_buf text = { 0 };
	struct pd_sample sample;

	profile->differential = false;
	profile->entries.count = reading->sums.count = 0;
	for (size_t i = 0; i < reading->detection.lines.count; i++) {
		detection_recall(&reading->detection, i, profile, &text, &sample);
		add_sample(reading, &sample, 0);
	}
	pd_buf_release(&text);
}

static void add_detecting_two_counts(struct reading *reading, const struct pd_sample *sample)
{
	detection_count(&reading->detection, sample, pd_input_name(reading->input));
	if (reading->profile->differential && !sample->two_counts)
		reread_with_one_count(reading);
	if (reading->profile->differential)
		detection_remember(&reading->detection, sample, add_two_counts(reading, *sample));
	else
		add_sample(reading, sample, 0);
}

static const char *keep_unescaped(struct reading *reading, const char *text)
{
	struct pd_buf *plain = &reading->scratch;

	plain->len = 0;
	pd_unescape(plain, pd_str(text));
	return pd_arena_copy(&reading->profile->spellings, pd_buf_cstr(plain), plain->len);
}

static void describe_events(struct reading *reading)
{
	const struct pd_events *events = pd_input_events(reading->input);
	struct profile *profile = reading->profile;

	for (size_t id = events->all.count; id--;) {
		const struct pd_text_event *given = &events->all.items[id];
		struct event *event = pd_vec_at(&profile->events, id);

		if (strcmp(given->name, "-"))
			event->name = keep_unescaped(reading, given->name);
		if (reading->settings->count_name)
			event->unit = reading->settings->count_name;
		else
			event->unit = given->unit ? keep_unescaped(reading, given->unit) : "weight";
		if (event->samples)
			profile->first_event = id;
	}
}

static void add_up(struct profile *profile)
{
	size_t kept = 0;

	for (size_t i = 0; i < profile->entries.count; i++) {
		struct entry entry = profile->entries.items[i];

		if (!profile->tracks.count ||
		    profile->tracks.items[entry.track].event == profile->first_event)
			profile->weight += entry.weight;
		profile->before += entry.before;
		if (entry_width(&entry))
			profile->entries.items[kept++] = entry;
	}
	profile->entries.count = kept;
	if (profile->before > PD_WEIGHT_MAX)
		pd_die("the first counts add up to more than 2^64 - 1; scale them down");
	if (!kept)
		pd_die("every weight is 0, so there is nothing to draw");
}

void profile_read(struct profile *profile, char *const *paths, int count,
		  const struct settings *settings)
{
	struct pd_input_options options = {
		.one_event = !settings->html || settings->event,
		.event = settings->event,
		.accept_two_counts = true,
	};
	struct reading reading = {
		.profile = profile,
		.settings = settings,
		.input = pd_input_open(paths, count, &options),
	};
	struct pd_sample sample;

	profile->timed = settings->html;
	profile->differential = settings->diff != DIFF_NEVER;
	while (pd_input_next(reading.input, &sample)) {
		if (settings->diff == DIFF_DETECT)
			add_detecting_two_counts(&reading, &sample);
		else if (settings->diff == DIFF_ALWAYS)
			add_demanding_two_counts(&reading, &sample);
		else
			add_sample(&reading, &sample, 0);
	}
	describe_events(&reading);
	if (pd_input_close(reading.input))
		profile->incomplete = true;
	if (!reading.met_sample)
		exit(PD_EXIT_TROUBLE); /* the cause has been reported */
	detection_report(&reading.detection);

	detection_release(&reading.detection);
	free(reading.first_stacks.items);
	pd_map_release(&reading.other_stacks, NULL);
	pd_map_release(&reading.track_ids, NULL);
	free(reading.sums.items);
	pd_buf_release(&reading.scratch);

	add_up(profile);
	names_assign(profile);
}

void profile_release(struct profile *profile)
{
	free(profile->entries.items);
	free(profile->stacks.items);
	free(profile->names.items);
	free(profile->name_of_frame);
	free(profile->events.items);
	free(profile->tracks.items);
	pd_stacks_release(&profile->table);
	pd_arena_release(&profile->spellings);
	pd_strings_release(&profile->threads);
}
