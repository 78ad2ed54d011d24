#include "perfdata/recording.h"

#include <stdio.h>

enum {
	EVENT_UPDATE_NAME = 2
};

struct pd_feature_name pd_feature_name(unsigned feature)
{
	static const char *const names[] = {
		"RESERVED",	   "TRACING_DATA", "BUILD_ID",	   "HOSTNAME",	   "OSRELEASE",
		"VERSION",	   "ARCH",	   "NRCPUS",	   "CPUDESC",	   "CPUID",
		"TOTAL_MEM",	   "CMDLINE",	   "EVENT_DESC",   "CPU_TOPOLOGY", "NUMA_TOPOLOGY",
		"BRANCH_STACK",	   "PMU_MAPPINGS", "GROUP_DESC",   "AUXTRACE",	   "STAT",
		"CACHE",	   "SAMPLE_TIME",  "MEM_TOPOLOGY", "CLOCKID",	   "DIR_FORMAT",
		"BPF_PROG_INFO",   "BPF_BTF",	   "COMPRESSED",   "CPU_PMU_CAPS", "CLOCK_DATA",
		"HYBRID_TOPOLOGY", "PMU_CAPS",
	};
	struct pd_feature_name name;

	if (feature < PD_COUNT(names))
		snprintf(name.text, sizeof(name.text), "%s", names[feature]);
	else
		snprintf(name.text, sizeof(name.text), "FEATURE_%u", feature);
	return name;
}

static void swap_attr(struct perf_event_attr *attr)
{
	/* The size of each member, in order. */
	static const uint8_t sizes[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8,
					 8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8 };
	const size_t precise_ip = 15;
	char *member = (char *)attr;
	uint8_t flag_widths[63];
	uint64_t flags;

	for (size_t i = 0; i < PD_COUNT(sizes); member += sizes[i++]) {
		for (char *low = member, *high = member + sizes[i] - 1; low < high; low++, high--) {
			char byte = *low;

			*low = *high;
			*high = byte;
		}
	}
	memset(flag_widths, 1, sizeof(flag_widths));
	flag_widths[precise_ip] = 2;
	flags = pd_mirror_bit_fields(pd_load_u64((char *)attr + PD_ATTR_FLAGS_AT, false),
				     flag_widths, PD_COUNT(flag_widths));
	memcpy((char *)attr + PD_ATTR_FLAGS_AT, &flags, sizeof(flags));
}

/* The size that an attr gives itself. */
static size_t attr_size(struct pd_str attr, bool swapped)
{
	struct pd_cursor cursor = pd_cursor(attr, swapped);
	uint32_t size;

	pd_take_u32(&cursor);
	size = pd_take_u32(&cursor);
	return size ? size : PERF_ATTR_SIZE_VER0;
}

static int count_ids(struct pd_recording *recording, size_t count, struct pd_error *err)
{
	recording->ids += count;
	if (recording->ids > PD_MAX_EVENT_IDS)
		return pd_fail(err, "more than %d event ids, which is the limit", PD_MAX_EVENT_IDS);
	return 0;
}

int pd_recording_add_event(struct pd_recording *recording, struct pd_str attr, struct pd_words ids,
			   struct pd_error *err)
{
	struct pd_perf_events *events = &recording->events;
	struct perf_event_attr known = { 0 };
	size_t size = PD_MIN(attr.len, attr_size(attr, events->swapped));
	struct pd_perf_event *event;

	if (size < PERF_ATTR_SIZE_VER0)
		return pd_fail(err, "an event's attributes of only %zu bytes", size);
	if (events->all.count == PD_MAX_EVENTS)
		return pd_fail(err, "more than %d events, which is the limit", PD_MAX_EVENTS);
	if (count_ids(recording, ids.count, err) < 0)
		return -1;
	memcpy(&known, attr.ptr, PD_MIN(size, sizeof(known)));
	if (events->swapped)
		swap_attr(&known);
	known.size = size;
	event = pd_perf_events_add(events, &known, "");
	for (size_t i = 0; i < ids.count; i++)
		pd_perf_events_add_id(events, event, pd_word(&ids, i));
	return 0;
}

void pd_recording_note_damage(struct pd_recording *recording, unsigned feature)
{
	if (!recording->warned_of[feature])
		recording->warn("%s: its %s section is damaged; going on without it",
				recording->name, pd_feature_name(feature).text);
	recording->warned_of[feature] = true;
}

void pd_recording_add_tracing_data(struct pd_recording *recording, struct pd_str bytes)
{
	struct pd_error err;

	if (pd_formats_parse(&recording->formats, bytes, &err) < 0)
		recording->warn("%s: %s; tracepoints may lack their arguments", recording->name,
				err.text);
}

void pd_recording_set_feature(struct pd_recording *recording, unsigned feature, struct pd_str bytes)
{
	recording->features[feature] = bytes;
	if (feature == PD_FEATURE_TRACING_DATA && bytes.len)
		pd_recording_add_tracing_data(recording, bytes);
}

static void absorb_feature(struct pd_recording *recording, struct pd_cursor *body)
{
	uint64_t feature = pd_take_u64(body);
	size_t size = pd_cursor_left(body);
	char *copy;

	/* An empty one ends the features, under a number that a later perf has given a meaning. */
	if (!size || feature >= PD_FEATURE_COUNT || recording->features[feature].ptr)
		return;
	copy = memcpy(pd_alloc(size, 1), body->next, size);
	recording->feature_copies[feature] = copy;
	pd_recording_set_feature(recording, feature, (struct pd_str){ copy, size });
}

static int absorb_attr(struct pd_recording *recording, struct pd_cursor *body, struct pd_error *err)
{
	struct pd_str rest = pd_str_between(body->next, body->end);
	struct pd_str attr = pd_take_bytes(body, PD_MIN(rest.len, attr_size(rest, body->swapped)));

	return pd_recording_add_event(recording, attr,
				      pd_take_words(body, pd_cursor_left(body) / 8, 1), err);
}

static void absorb_event_update(struct pd_recording *recording, struct pd_cursor *body)
{
	uint64_t kind = pd_take_u64(body);
	struct pd_perf_event *event = pd_perf_events_find(&recording->events, pd_take_u64(body));

	if (kind == EVENT_UPDATE_NAME && event && event->index >= recording->named_events)
		pd_perf_event_rename(event, pd_take_padded(body, pd_cursor_left(body)));
}

static int absorb_event_ids(struct pd_recording *recording, struct pd_cursor *body,
			    struct pd_error *err)
{
	struct pd_perf_events *events = &recording->events;
	struct pd_words pairs = pd_take_words(body, pd_take_u64(body), 2);

	for (size_t i = 0; i < pairs.count; i += 2)
		if (pd_word(&pairs, i) < events->all.count)
			pd_perf_events_add_id(events, events->all.items[pd_word(&pairs, i)],
					      pd_word(&pairs, i + 1));
	return count_ids(recording, pairs.count / 2, err);
}

static int absorb_body(struct pd_recording *recording, uint32_t type, struct pd_cursor *body,
		       struct pd_error *err)
{
	struct pd_str bytes;

	switch (type) {
	case PD_RECORD_ATTR:
		return absorb_attr(recording, body, err);
	case PD_RECORD_FEATURE:
		absorb_feature(recording, body);
		return 0;
	case PD_RECORD_EVENT_UPDATE:
		absorb_event_update(recording, body);
		return 0;
	case SIMPLEPERF_RECORD_EVENT_ID:
		return absorb_event_ids(recording, body, err);
	case PD_RECORD_TRACING_DATA: /* perf has the data after the record, but simpleperf in it */
	case SIMPLEPERF_RECORD_TRACING_DATA:
		bytes = pd_take_bytes(body, pd_take_u32(body));
		if (bytes.len)
			pd_recording_add_tracing_data(recording, bytes);
		return 0;
	default:
		return 0;
	}
}

static int absorb_joined(struct pd_recording *recording, struct pd_error *err)
{
	struct pd_cursor joined =
		pd_cursor(pd_buf_str(&recording->split), recording->events.swapped);
	uint32_t type = pd_take_u32(&joined);

	pd_take_u32(&joined); /* the size */
	recording->split.len = 0;
	return absorb_body(recording, type, &joined, err);
}

int pd_recording_absorb(struct pd_recording *recording, const struct pd_perf_record *record,
			struct pd_error *err)
{
	struct pd_cursor body = pd_perf_record_body(record);

	if (record->type == SIMPLEPERF_RECORD_SPLIT_END)
		return absorb_joined(recording, err);
	if (record->type != SIMPLEPERF_RECORD_SPLIT)
		return absorb_body(recording, record->type, &body, err);
	if (recording->split.len > PD_MAX_TRACING_DATA_BYTES)
		return pd_fail(err, "a split record of more than %d MiB, which is the limit",
			       PD_MAX_TRACING_DATA_BYTES >> 20);
	pd_buf_add(&recording->split, body.next, pd_cursor_left(&body));
	return 0;
}

void pd_recording_release(struct pd_recording *recording)
{
	for (size_t i = 0; i < PD_FEATURE_COUNT; i++)
		free(recording->feature_copies[i]);
	pd_perf_events_release(&recording->events);
	pd_formats_release(&recording->formats);
	pd_buf_release(&recording->split);
}
