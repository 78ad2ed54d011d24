#include "perf/events.h"

static uint8_t bytes_of(const struct perf_event_attr *attr, uint64_t fields)
{
	return 8 * __builtin_popcountll(attr->sample_type & fields);
}

static void locate_in_samples(struct pd_perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	const uint8_t header = sizeof(struct perf_event_header);
	const uint64_t before_time = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;

	if (attr->sample_type & PERF_SAMPLE_TIME)
		event->sample_time_at = header + bytes_of(attr, before_time);
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		event->sample_id_at = header;
	else if (attr->sample_type & PERF_SAMPLE_ID)
		event->sample_id_at =
			header + bytes_of(attr, before_time | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
}

static void locate_in_other_records(struct pd_perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	const uint64_t from_id =
		PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

	event->sample_id_bytes = bytes_of(attr, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | from_id);
	if (attr->sample_type & PERF_SAMPLE_TIME)
		event->time_from_end = bytes_of(attr, PERF_SAMPLE_TIME | from_id);
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		event->id_from_end = 8;
	else if (attr->sample_type & PERF_SAMPLE_ID)
		event->id_from_end = bytes_of(attr, from_id);
}

struct pd_perf_event *pd_perf_events_add(struct pd_perf_events *events,
					 const struct perf_event_attr *attr, const char *name)
{
	struct pd_perf_event *event = pd_alloc(1, sizeof(*event));

	event->attr = *attr;
	event->name = pd_strdup(name);
	event->index = events->all.count;
	locate_in_samples(event);
	if (attr->sample_id_all)
		locate_in_other_records(event);
	pd_vec_push(&events->all, event);
	return event;
}

void pd_perf_events_add_id(struct pd_perf_events *events, struct pd_perf_event *event, uint64_t id)
{
	pd_map_put(&events->by_id, id, event);
}

struct pd_perf_event *pd_perf_events_find(const struct pd_perf_events *events, uint64_t id)
{
	if (events->all.count == 1 || (events->all.count && !id))
		return events->all.items[0];
	return pd_map_get(&events->by_id, id);
}

void pd_perf_events_release(struct pd_perf_events *events)
{
	for (size_t i = 0; i < events->all.count; i++) {
		free(events->all.items[i]->name);
		free(events->all.items[i]);
	}
	free(events->all.items);
	pd_map_release(&events->by_id, NULL);
}

void pd_perf_event_rename(struct pd_perf_event *event, struct pd_str name)
{
	char *old = event->name;

	event->name = pd_strndup(name.ptr, name.len);
	free(old);
}

bool pd_perf_event_is_dummy(const struct pd_perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

bool pd_perf_event_is_off_cpu(const struct pd_perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
	       !strcmp(event->name, "offcpu-time");
}

bool pd_attr_has_flag(const struct perf_event_attr *attr, unsigned flag)
{
	uint64_t flags;

	memcpy(&flags, (const char *)attr + PD_ATTR_FLAGS_AT, sizeof(flags));
	return flags >> (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? flag : 63 - flag) & 1;
}
