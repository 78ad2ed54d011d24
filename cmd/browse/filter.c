#include "cmd/browse/filter.h"

#include "base/display.h"

void filter_add(struct filter *filter, struct pd_profile *profile, struct pd_sites *sites,
		const struct pd_sample *sample)
{
	struct filter_sample kept = { sample->weight, PD_NO_TIME,
				      pd_profile_add(profile, sample, 0),
				      pd_sites_add(sites, sample), sample->count };
	uint64_t time;

	if (pd_sample_nanoseconds(sample, &time))
		kept.time = time;
	pd_vec_push(&filter->samples, kept);
}

static void clear_entries(struct pd_profile *profile)
{
	for (size_t id = 0; id < profile->entries.count; id++)
		profile->entries.items[id].weight = profile->entries.items[id].samples = 0;
}

static void add_to(struct pd_entry *entry, const struct filter_sample *sample)
{
	entry->weight += sample->weight;
	entry->samples += sample->count;
}

void filter_apply(const struct filter *filter, struct pd_profile *profile, struct pd_sites *sites,
		  uint32_t event)
{
	struct pd_events *events = &profile->totals.events;

	clear_entries(profile);
	clear_entries(&sites->profile);
	for (size_t id = 0; id < events->all.count; id++)
		events->all.items[id].weight = events->all.items[id].samples = 0;
	for (size_t id = 0; id < profile->threads.count; id++)
		profile->threads.items[id].weight = 0;
	for (size_t i = 0; i < filter->samples.count; i++) {
		const struct filter_sample *sample = &filter->samples.items[i];
		struct pd_entry *entry = &profile->entries.items[sample->entry];
		uint64_t time = sample->time - profile->start;

		if (filter->has_span &&
		    (sample->time == PD_NO_TIME || time < filter->from || time > filter->to))
			continue;
		profile->threads.items[entry->thread].weight +=
			entry->event == event ? sample->weight : 0;
		if (filter->has_thread && entry->thread != filter->thread)
			continue;
		add_to(entry, sample);
		if (sample->site != PD_NO_ID)
			add_to(&sites->profile.entries.items[sample->site], sample);
		events->all.items[entry->event].weight += sample->weight;
		events->all.items[entry->event].samples += sample->count;
	}
}

static bool parse_seconds(struct pd_str text, uint64_t *time)
{
	text = pd_str_trim(text);
	pd_str_skip(&text, "+");
	return !text.len || pd_sample_nanoseconds(&(struct pd_sample){ .time = text }, time);
}

bool filter_set_span(struct filter *filter, struct pd_str text)
{
	uint64_t from = 0, to = UINT64_MAX;
	struct pd_str first = PD_STR("");

	pd_str_split(&text, memchr(text.ptr, ',', text.len) ? ',' : '-', &first);
	if (!text.ptr || !parse_seconds(first, &from) || !parse_seconds(text, &to) || from > to)
		return false;
	filter->from = from;
	filter->to = to;
	filter->has_span = from || to < UINT64_MAX;
	return true;
}

void add_thread_label(struct pd_buf *out, const struct pd_thread *thread)
{
	pd_add_printable(out, thread->comm);
	pd_buf_add_char(out, ' ');
	pd_add_printable(out, thread->tid);
}
