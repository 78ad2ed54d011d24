#include "cmd/export/profile.h"

#include "cli/output.h"
#include "text/escape.h"

static uint64_t number_in(struct pd_str column)
{
	uint64_t number;

	return pd_str_to_u64(column, &number) && number < UINT32_MAX ? number : UNKNOWN;
}

static struct pd_str keep_plain(struct profile *profile, struct pd_str escaped)
{
	struct pd_buf *text = &profile->text;

	text->len = 0;
	if (!pd_str_is(escaped, "-"))
		pd_unescape(text, escaped);
	return (struct pd_str){ pd_arena_copy(&profile->arena, pd_buf_cstr(text), text->len),
				text->len };
}

static uint32_t find_thread(struct profile *profile, const struct pd_sample *sample)
{
	uint64_t pid = number_in(sample->pid), tid = number_in(sample->tid);
	uint32_t id = pd_digests_add(&profile->thread_ids, sample->comm, pid << 32 | (uint32_t)tid);

	if (id == profile->threads.count)
		pd_vec_push(&profile->threads,
			    (struct thread){ .comm = keep_plain(profile, sample->comm),
					     .pid = pid,
					     .tid = tid });
	return id;
}

static uint32_t find_stack(struct profile *profile, const struct pd_sample *sample)
{
	struct pd_sample unknown = { .format = PD_FORMAT_FOLDED, .stack = PD_STR("[unknown]") };

	return pd_stacks_add(&profile->stacks, sample->stack.len ? sample : &unknown);
}

static uint64_t note_time(struct profile *profile, const struct pd_sample *sample)
{
	uint64_t time;

	if (!pd_sample_nanoseconds(sample, &time) || time == UNKNOWN)
		return UNKNOWN;
	profile->start = profile->timed ? PD_MIN(profile->start, time) : time;
	profile->end = PD_MAX(profile->end, time);
	profile->timed = true;
	return time;
}

void profile_add(struct profile *profile, const struct pd_sample *sample)
{
	uint32_t thread_id = find_thread(profile, sample), id = (uint32_t)profile->samples.count;
	struct thread *thread = &profile->threads.items[thread_id];
	struct event *event = pd_vec_at(&profile->events, sample->event_id);
	struct sample kept = { .time = note_time(profile, sample),
			       .stack = find_stack(profile, sample),
			       .event = sample->event_id,
			       .cpu = (uint32_t)number_in(sample->cpu) };
	uint32_t key[] = { thread_id, kept.stack, kept.event, kept.cpu };

	if (profile->timeless)
		id = pd_digests_add(&profile->sample_ids,
				    (struct pd_str){ (char *)key, sizeof(key) }, 0);
	if (id == PD_NO_ID)
		pd_die("more than %u samples; take a part with pd-grep --time", id);
	if (id == profile->samples.count) {
		pd_vec_push(&profile->samples, kept);
		pd_vec_push(&thread->samples, id);
	}
	profile->samples.items[id].weight += sample->weight;
	profile->samples.items[id].count++;
	thread->weight += sample->weight;
	event->weight += sample->weight;
	event->samples++;
	profile->fractional |= sample->weight % PD_WEIGHT_ONE != 0;
}

/* perf script text has no units, but the clocks' periods are nanoseconds if it prints them. */
static bool has_clock_periods(const struct event *event, struct pd_str name)
{
	return (pd_event_matches(name, "cpu-clock") || pd_event_matches(name, "task-clock")) &&
	       event->weight != event->samples * PD_WEIGHT_ONE;
}

void profile_finish(struct profile *profile, const struct pd_events *events)
{
	for (size_t id = 0; id < profile->events.count; id++) {
		const struct pd_text_event *known = &events->all.items[id];
		struct event *event = &profile->events.items[id];
		struct pd_str name = keep_plain(profile, pd_str(known->name));

		event->name = name.len ? name.ptr : NULL;
		if (known->unit)
			event->unit = keep_plain(profile, pd_str(known->unit)).ptr;
		else if (has_clock_periods(event, name))
			event->unit = "nanoseconds";
	}
}

const struct event *profile_first_event(const struct profile *profile)
{
	const struct event *event = profile->events.items;

	while (!event->samples)
		event++;
	return event;
}

bool event_is_time(const struct event *event)
{
	return event->unit && !strcmp(event->unit, "nanoseconds");
}

struct pd_str frame_file(const struct pd_frame *frame, uint64_t *line)
{
	struct pd_str source = frame->source;
	const char *colon = memrchr(source.ptr, ':', source.len);

	if (colon && pd_str_to_u64(pd_str_between(colon + 1, source.ptr + source.len), line) &&
	    *line <= INT32_MAX)
		return pd_str_between(source.ptr, colon);
	*line = 0;
	return source;
}

uint32_t frame_function(const struct pd_frame *frame, struct pd_digests *functions)
{
	return pd_digests_add(functions, frame->function,
			      pd_hash(frame->object.ptr, frame->object.len));
}

void profile_release(struct profile *profile)
{
	for (size_t i = 0; i < profile->threads.count; i++)
		free(profile->threads.items[i].samples.items);
	free(profile->threads.items);
	free(profile->samples.items);
	free(profile->events.items);
	pd_stacks_release(&profile->stacks);
	pd_digests_release(&profile->thread_ids);
	pd_digests_release(&profile->sample_ids);
	pd_arena_release(&profile->arena);
	pd_buf_release(&profile->text);
}
