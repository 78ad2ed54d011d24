#include "perfdata/features.h"

#include "event/describe.h"

struct pd_cursor pd_feature_cursor(const struct pd_recording *recording, unsigned feature)
{
	return pd_cursor(recording->features[feature], recording->events.swapped);
}

struct pd_str pd_take_string(struct pd_cursor *cursor)
{
	return pd_take_padded(cursor, pd_take_u32(cursor));
}

char *pd_feature_text(struct pd_recording *recording, unsigned feature)
{
	struct pd_cursor cursor = pd_feature_cursor(recording, feature);
	struct pd_buf text = { 0 };
	uint32_t words;

	if (!pd_cursor_left(&cursor))
		return NULL;
	words = feature == PD_FEATURE_CMDLINE ? pd_take_u32(&cursor) : 1;
	for (uint32_t i = 0; i < words && !cursor.overrun; i++) {
		if (i)
			pd_buf_add_char(&text, ' ');
		pd_buf_add_str(&text, pd_take_string(&cursor));
	}
	if (!cursor.overrun)
		return pd_buf_cstr(&text);
	pd_recording_note_damage(recording, feature);
	pd_buf_release(&text);
	return NULL;
}

char *pd_recording_arch(struct pd_recording *recording)
{
	/* The registers that perf and pd-record ask for with a stack copy tell the machines apart.
	 */
	const uint64_t x86_64_stack_and_code = 0x1c0, x86_segments = 0xf000;
	const uint64_t aarch64_stack_and_code = UINT64_C(7) << 30;
	char *arch = pd_feature_text(recording, PD_FEATURE_ARCH);

	for (size_t i = 0; !arch && i < recording->events.all.count; i++) {
		uint64_t mask = recording->events.all.items[i]->attr.sample_regs_user;

		if (mask >> 30 << 30 == aarch64_stack_and_code)
			arch = pd_strdup("aarch64");
		else if (mask >> 16 == 0xff &&
			 (mask & (x86_64_stack_and_code | x86_segments)) == x86_64_stack_and_code)
			arch = pd_strdup("x86_64");
	}
	return arch ? arch : pd_strdup("");
}

uint32_t pd_recording_lbr_depth(const struct pd_recording *recording)
{
	struct pd_cursor cursor = pd_feature_cursor(recording, PD_FEATURE_CPU_PMU_CAPS);
	uint64_t depth;

	for (uint32_t left = pd_take_u32(&cursor); left && !cursor.overrun; left--) {
		struct pd_str name = pd_take_string(&cursor), value = pd_take_string(&cursor);

		if (pd_str_is(name, "branches") && pd_str_to_u64(value, &depth))
			return depth;
	}
	return 0;
}

static void offer_name(struct pd_perf_event *event, struct pd_str name)
{
	if (event && !*event->name)
		pd_perf_event_rename(event, name);
}

static struct pd_perf_event *event_at(const struct pd_recording *recording, size_t index)
{
	return index < recording->events.all.count ? recording->events.all.items[index] : NULL;
}

static void name_from_descriptions(struct pd_recording *recording)
{
	struct pd_cursor cursor = pd_feature_cursor(recording, PD_FEATURE_EVENT_DESC);
	uint32_t count = pd_take_u32(&cursor), attr_size = pd_take_u32(&cursor);

	for (uint32_t i = 0; i < count && !cursor.overrun; i++) {
		struct pd_perf_event *event = NULL;
		struct pd_words ids;
		struct pd_str name;
		uint32_t id_count;

		pd_take_bytes(&cursor, attr_size);
		id_count = pd_take_u32(&cursor);
		name = pd_take_string(&cursor);
		ids = pd_take_words(&cursor, id_count, 1);
		if (ids.count)
			event = pd_map_get(&recording->events.by_id, pd_word(&ids, 0));
		if (!cursor.overrun)
			offer_name(event ? event : event_at(recording, i), name);
	}
	if (cursor.overrun && recording->features[PD_FEATURE_EVENT_DESC].len)
		pd_recording_note_damage(recording, PD_FEATURE_EVENT_DESC);
}

/* The feature is keys and values, each ended by a NUL. One value has a "name,type,config" line for
 * each event. */
static void name_from_simpleperf(struct pd_recording *recording)
{
	struct pd_str rest = recording->features[SIMPLEPERF_FEATURE_META_INFO];
	struct pd_str key, value, line, name;

	while (pd_str_split(&rest, '\0', &key) && pd_str_split(&rest, '\0', &value)) {
		if (!pd_str_is(key, "event_type_info"))
			continue;
		for (size_t i = 0; pd_str_split(&value, '\n', &line); i++)
			if (pd_str_split(&line, ',', &name))
				offer_name(event_at(recording, i), name);
	}
}

static void name_from_attr(const struct pd_recording *recording, struct pd_perf_event *event)
{
	const struct pd_tracepoint *tracepoint =
		pd_formats_find(&recording->formats, event->attr.config);
	struct pd_buf name = { 0 };

	if (event->attr.type == PERF_TYPE_TRACEPOINT && tracepoint)
		pd_buf_add_text(&name, pd_tracepoint_name(tracepoint));
	else
		pd_add_event_name(&name, &event->attr);
	offer_name(event, pd_buf_str(&name));
	pd_buf_release(&name);
}

void pd_recording_name_events(struct pd_recording *recording)
{
	if (!recording->named_events) {
		name_from_descriptions(recording);
		name_from_simpleperf(recording);
	}
	while (recording->named_events < recording->events.all.count)
		name_from_attr(recording, event_at(recording, recording->named_events++));
}

/* perf lists the kernel under the path of a vmlinux if it found one. */
static bool is_kernel_path(struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);

	return pd_str_starts(path, PD_KERNEL_PATH) ||
	       (pd_str_starts(name, "vmlinu") && !memmem(name.ptr, name.len, ".ko", 3));
}

bool pd_take_listed_file(struct pd_cursor *cursor, struct pd_listed_file *file)
{
	const size_t id_at = offsetof(struct pd_perf_build_id_entry, id);
	struct pd_perf_record record;
	struct pd_str entry;
	size_t id_size = PD_BUILD_ID_BYTES;
	unsigned mode;

	if (!pd_cursor_left(cursor))
		return false;
	entry = pd_take_bytes(cursor, sizeof(struct pd_perf_build_id_entry));
	if (!entry.len)
		return false;
	record = pd_perf_record_at(entry.ptr, cursor->swapped);
	file->path = pd_take_padded(cursor, (uint64_t)record.size - entry.len);
	if (record.misc & PD_BUILD_ID_HAS_SIZE)
		id_size = PD_MIN(id_size, (uint8_t)entry.ptr[id_at + PD_BUILD_ID_BYTES]);
	file->id = pd_build_id_from(entry.ptr + id_at, id_size);
	mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	file->in_guest =
		mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
	if (mode == PERF_RECORD_MISC_KERNEL && is_kernel_path(file->path))
		file->path = PD_STR(PD_KERNEL_PATH);
	return !cursor->overrun;
}
