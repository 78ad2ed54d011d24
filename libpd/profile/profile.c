#include "profile/profile.h"

#include <inttypes.h>

#include "base/display.h"
#include "cli/output.h"
#include "text/escape.h"

static uint32_t find_thread(struct pd_profile *profile, const struct pd_sample *sample)
{
	struct pd_buf *key = &profile->key;
	struct pd_thread thread = { 0 };
	uint32_t id;

	key->len = 0;
	pd_buf_add_str(key, sample->pid);
	pd_buf_add_char(key, ' ');
	pd_buf_add_str(key, sample->tid);
	pd_buf_add_char(key, ' ');
	pd_unescape(key, sample->comm);
	id = pd_strings_add(&profile->thread_keys, pd_buf_str(key));
	if (id < profile->threads.count)
		return id;
	thread.comm = profile->thread_keys.keys.items[id];
	pd_str_split(&thread.comm, ' ', &thread.pid);
	pd_str_split(&thread.comm, ' ', &thread.tid);
	pd_vec_push(&profile->threads, thread);
	return id;
}

/* The entry that a sample adds to, or entries.count. Most stacks have only one entry, so only the
 * others need a hash table. */
static uint32_t find_entry(struct pd_profile *profile, const struct pd_entry *wanted)
{
	uint32_t *number = pd_vec_at(&profile->first_entry_by_stack, wanted->stack);
	const struct pd_entry *first = *number ? &profile->entries.items[*number - 1] : wanted;

	if (first->event != wanted->event || first->thread != wanted->thread ||
	    first->group != wanted->group) {
		uint32_t key[] = { wanted->stack, wanted->event, wanted->thread, wanted->group };

		number = pd_vec_at(&profile->entry_by_key,
				   pd_strings_add(&profile->entry_keys, PD_BYTES(key)));
	}
	if (!*number)
		*number = (uint32_t)profile->entries.count + 1;
	return *number - 1;
}

static uint64_t note_time(struct pd_profile *profile, const struct pd_sample *sample)
{
	uint64_t time;

	if (!pd_sample_nanoseconds(sample, &time) || time == PD_NO_TIME)
		return PD_NO_TIME;
	profile->start = profile->has_times ? PD_MIN(profile->start, time) : time;
	profile->end = PD_MAX(profile->end, time);
	profile->has_times = true;
	return time;
}

uint32_t pd_profile_add(struct pd_profile *profile, const struct pd_sample *sample, uint32_t group)
{
	bool with_command =
		profile->commands == PD_ALL_COMMANDS ||
		(profile->commands == PD_KNOWN_COMMANDS && !pd_str_is(sample->comm, "-"));
	struct pd_entry entry = { .stack = pd_stacks_add(&profile->stacks, sample, with_command),
				  .event = sample->event_id,
				  .thread = profile->by_thread ? find_thread(profile, sample) : 0,
				  .group = group };
	uint32_t id = profile->each_sample ? (uint32_t)profile->entries.count
					   : find_entry(profile, &entry);
	uint64_t time = profile->by_thread || profile->each_sample ? note_time(profile, sample) : 0;

	if (id == PD_NO_ID)
		pd_die("more than %u samples; take a part with pd-grep --time", id);
	if (id == profile->entries.count) {
		entry.time = profile->each_sample ? time : PD_NO_TIME;
		if (profile->by_thread)
			pd_vec_push(&profile->threads.items[entry.thread].entries, id);
		pd_vec_push(&profile->entries, entry);
	}
	profile->entries.items[id].weight += sample->weight;
	profile->entries.items[id].samples += sample->count;
	if (profile->by_thread)
		profile->threads.items[entry.thread].weight += sample->weight;
	return id;
}

void pd_profile_find_functions(struct pd_profile *profile)
{
	for (size_t i = profile->function_by_frame.count; i < profile->stacks.frames.count; i++) {
		const struct pd_frame *frame = &profile->stacks.frames.items[i];
		struct pd_buf *key = &profile->key;
		uint32_t id;

		key->len = 0;
		pd_buf_add(key, &frame->object.len, sizeof(frame->object.len));
		pd_buf_add_str(key, frame->object);
		pd_add_function_name(key, frame);
		id = pd_strings_add(&profile->function_keys, pd_buf_str(key));
		if (id == profile->functions.count)
			pd_vec_push(&profile->functions, *frame);
		pd_vec_push(&profile->function_by_frame, id);
	}
}

int pd_profile_read(struct pd_profile *profile, char *const *paths, int count,
		    struct pd_input_options options)
{
	struct pd_input *input = pd_input_open(paths, count, &options, &profile->totals);
	struct pd_sample sample;

	while (pd_input_next(input, &sample))
		pd_profile_add(profile, &sample, 0);
	pd_profile_find_functions(profile);
	return pd_input_close(input);
}

bool pd_profile_forget(struct pd_profile *profile)
{
	for (size_t i = 0; i < profile->threads.count; i++)
		free(profile->threads.items[i].entries.items);
	profile->entries.count = profile->threads.count = 0;
	profile->first_entry_by_stack.count = profile->entry_by_key.count = 0;
	pd_strings_release(&profile->entry_keys);
	pd_strings_release(&profile->thread_keys);
	if (!pd_stacks_forget(&profile->stacks))
		return false;
	profile->functions.count = profile->function_by_frame.count = 0;
	pd_strings_release(&profile->function_keys);
	return true;
}

void pd_profile_release(struct pd_profile *profile)
{
	pd_profile_forget(profile);
	free(profile->entries.items);
	free(profile->threads.items);
	free(profile->functions.items);
	free(profile->function_by_frame.items);
	free(profile->first_entry_by_stack.items);
	free(profile->entry_by_key.items);
	pd_stacks_release(&profile->stacks);
	pd_strings_release(&profile->function_keys);
	pd_buf_release(&profile->key);
	pd_events_release(&profile->totals.events);
}

static const char *shown_mark(const struct pd_frame *frame)
{
	return frame->object.len || frame->mark == PD_MARK_INLINED ? "" : pd_mark_text(frame->mark);
}

void pd_add_function_name(struct pd_buf *out, const struct pd_frame *frame)
{
	pd_buf_add_str(out, frame->function);
	pd_buf_add_text(out, shown_mark(frame));
}

void pd_add_function_label(struct pd_buf *out, const struct pd_frame *frame, bool with_object)
{
	bool bracketed = pd_str_starts(frame->object, "[");

	pd_add_printable(out, frame->function);
	pd_buf_add_text(out, shown_mark(frame));
	if (!with_object || !frame->object.len || !pd_frame_has_name(frame))
		return;
	pd_buf_add_text(out, bracketed ? "  " : "  (");
	pd_add_printable(out, frame->object);
	pd_buf_add_text(out, bracketed ? "" : ")");
}

void pd_add_losses(struct pd_buf *out, const char *before, const struct pd_losses *losses,
		   const char *after)
{
	struct pd_losses_note note = pd_losses_note(losses);

	if (*note.text)
		pd_buf_printf(out, "%s%s%s", before, note.text, after);
}

void pd_add_summary(struct pd_buf *out, const struct pd_text_event *event)
{
	if (event->title) {
		pd_add_printable(out, pd_str(event->name));
		pd_buf_add_text(out, ": ");
	}
	if (event->samples && !event->folded)
		pd_buf_printf(out, "%" PRIu64 " sample%s, ", event->samples,
			      event->samples == 1 ? "" : "s");
	pd_buf_add_text(out, event->unit ? "" : "total weight ");
	pd_add_amount(out, pd_weight_to_double(event->weight), event->unit);
	if (event->unit && !pd_unit_is_time(event->unit)) {
		pd_buf_add_char(out, ' ');
		pd_add_printable(out, pd_str(event->unit));
	}
}
