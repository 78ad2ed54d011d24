/* pprof's profile.proto, gzipped. The fields of a message may come in any order, so each mapping,
 * function and location is written when it is first needed. */
#include <libdeflate.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/export/formats.h"
#include "cmd/export/protobuf.h"
#include "text/escape.h"

/* The field numbers, as MESSAGE_FIELD. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING_TABLE = 6,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT = 2,
	SAMPLE_LOCATION_ID = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	LABEL_KEY = 1,
	LABEL_STR = 2,
	MAPPING_ID = 1,
	MAPPING_FILENAME = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_INLINE_FRAMES = 10,
	LOCATION_ID = 1,
	LOCATION_MAPPING_ID = 2,
	LOCATION_LINE = 4,
	LINE_FUNCTION_ID = 1,
	LINE_LINE = 2,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILENAME = 4,
};

struct pprof {
	const struct pd_profile *profile;
	const struct pd_strings *places;
	struct pd_buf out;
	struct pd_buf sample, location, part, text; /* messages under way, outermost first */
	struct pd_strings strings, objects, functions, locations;
	pd_weight *exact_sums; /* by event, of the samples written */
};

/* Readers in most languages refuse a string that is not UTF-8. */
static uint64_t string_index(struct pprof *pprof, struct pd_str text)
{
	pprof->text.len = 0;
	pd_add_printable(&pprof->text, text);
	return pd_strings_add(&pprof->strings, pd_buf_str(&pprof->text));
}

static uint64_t mapping_id(struct pprof *pprof, struct pd_str object)
{
	size_t known = pprof->objects.keys.count;
	uint64_t id = pd_strings_add(&pprof->objects, object) + 1;
	struct pd_buf *mapping = &pprof->part;

	if (id > known) {
		protobuf_add_number(mapping, MAPPING_ID, id);
		protobuf_add_number(mapping, MAPPING_FILENAME, string_index(pprof, object));
		/* These keep pprof from looking for the binary. */
		protobuf_add_number(mapping, MAPPING_HAS_FUNCTIONS, true);
		protobuf_add_number(mapping, MAPPING_HAS_INLINE_FRAMES, true);
		protobuf_move(&pprof->out, PROFILE_MAPPING, mapping);
	}
	return id;
}

static void add_line(struct pprof *pprof, const struct pd_frame *frame)
{
	uint64_t line, file = string_index(pprof, pd_frame_file(frame, &line));
	uint64_t key[] = { string_index(pprof, frame->function), file };
	size_t known = pprof->functions.keys.count;
	uint64_t id = pd_strings_add(&pprof->functions, PD_BYTES(key)) + 1;
	struct pd_buf *part = &pprof->part;

	if (id > known) {
		protobuf_add_number(part, FUNCTION_ID, id);
		protobuf_add_number(part, FUNCTION_NAME, key[0]);
		protobuf_add_number(part, FUNCTION_FILENAME, file);
		protobuf_move(&pprof->out, PROFILE_FUNCTION, part);
	}
	protobuf_add_number(part, LINE_FUNCTION_ID, id);
	protobuf_add_number(part, LINE_LINE, line);
	protobuf_move(&pprof->location, LOCATION_LINE, part);
}

/* A location is one real frame and those inlined into it. */
static uint64_t location_id(struct pprof *pprof, const uint32_t *ids, size_t count)
{
	const struct pd_frame *frames = pprof->profile->stacks.frames.items;
	struct pd_str key = { (const char *)ids, count * sizeof(*ids) };
	size_t known = pprof->locations.keys.count;
	uint64_t id = pd_strings_add(&pprof->locations, key) + 1;

	if (id > known) {
		protobuf_add_number(&pprof->location, LOCATION_ID, id);
		protobuf_add_number(&pprof->location, LOCATION_MAPPING_ID,
				    mapping_id(pprof, frames[ids[0]].object));
		while (count--)
			add_line(pprof, &frames[ids[count]]);
		protobuf_move(&pprof->out, PROFILE_LOCATION, &pprof->location);
	}
	return id;
}

static void add_locations(struct pprof *pprof, struct pd_stack stack, struct pd_buf *list)
{
	const struct pd_frame *frames = pprof->profile->stacks.frames.items;

	for (size_t end = stack.depth, start = end; start--;) {
		if (start && frames[stack.frames[start]].mark == PD_MARK_INLINED)
			continue;
		protobuf_add_varint(list, location_id(pprof, stack.frames + start, end - start));
		end = start;
	}
	protobuf_move(&pprof->sample, SAMPLE_LOCATION_ID, list);
}

/* Folded text does not say how many samples a line stands for. */
static bool has_counts(const struct pd_text_event *event)
{
	return event->samples && event->title;
}

static void add_values(struct pprof *pprof, const struct pd_entry *sample, struct pd_buf *list)
{
	const struct pd_profile *profile = pprof->profile;
	uint64_t weight = whole_units(&pprof->exact_sums[sample->event], sample->weight);

	for (size_t id = 0; id < profile->totals.events.all.count; id++) {
		if (has_counts(&profile->totals.events.all.items[id]))
			protobuf_add_varint(list, id == sample->event ? sample->samples : 0);
		if (profile->totals.events.all.items[id].samples)
			protobuf_add_varint(list, id == sample->event ? weight : 0);
	}
	protobuf_move(&pprof->sample, SAMPLE_VALUE, list);
}

static void add_label(struct pprof *pprof, const char *key, struct pd_str value)
{
	protobuf_add_number(&pprof->part, LABEL_KEY, string_index(pprof, pd_str(key)));
	protobuf_add_number(&pprof->part, LABEL_STR, string_index(pprof, value));
	protobuf_move(&pprof->sample, SAMPLE_LABEL, &pprof->part);
}

/* As text, because pprof drops a numeric label that is 0 and scales the others. */
static void add_id_label(struct pprof *pprof, const char *key, uint64_t id, struct pd_buf *text)
{
	if (id >= PD_NO_ID)
		return;
	pd_buf_add_u64(text, id);
	add_label(pprof, key, pd_buf_str(text));
	text->len = 0;
}

/* The service is the cgroup's last name: a systemd unit, or a container. */
static void add_place_labels(struct pprof *pprof, struct pd_str place, struct pd_buf *text)
{
	static const char *const keys[] = { "cpu", "host", "cgroup" };
	struct pd_str value = { 0 };

	for (size_t i = 0; i < PD_COUNT(keys) && pd_str_split(&place, '\t', &value); i++) {
		pd_unescape(text, value);
		if (value.len && !pd_str_is(value, "-"))
			add_label(pprof, keys[i], pd_buf_str(text));
		text->len = 0;
	}
	pd_unescape(text, pd_str_basename(value));
	if (text->len)
		add_label(pprof, "service", pd_buf_str(text));
	text->len = 0;
}

static void add_thread(struct pprof *pprof, const struct pd_thread *thread)
{
	const struct pd_profile *profile = pprof->profile;
	struct pd_buf scratch = { 0 };

	for (size_t i = 0; i < thread->entries.count; i++) {
		const struct pd_entry *sample = &profile->entries.items[thread->entries.items[i]];

		add_locations(pprof, profile->stacks.stacks.items[sample->stack], &scratch);
		add_values(pprof, sample, &scratch);
		if (has_name(thread))
			add_label(pprof, "comm", thread->comm);
		add_id_label(pprof, "pid", id_in(thread->pid), &scratch);
		add_id_label(pprof, "tid", id_in(thread->tid), &scratch);
		add_place_labels(pprof, pprof->places->keys.items[sample->group], &scratch);
		protobuf_move(&pprof->out, PROFILE_SAMPLE, &pprof->sample);
	}
	pd_buf_release(&scratch);
}

static void add_value_type(struct pprof *pprof, unsigned field, const char *type, const char *unit)
{
	protobuf_add_number(&pprof->part, VALUE_TYPE_TYPE, string_index(pprof, pd_str(type)));
	protobuf_add_number(&pprof->part, VALUE_TYPE_UNIT, string_index(pprof, pd_str(unit)));
	protobuf_move(&pprof->out, field, &pprof->part);
}

static void add_event_type(struct pprof *pprof, unsigned field, const struct pd_text_event *event)
{
	add_value_type(pprof, field, event->title ?: "weight",
		       pd_unit_is_time(event->unit) ? "nanoseconds" : "count");
}

static void add_types(struct pprof *pprof)
{
	const struct pd_profile *profile = pprof->profile;
	const struct pd_text_event *first = first_event(profile);

	for (size_t id = 0; id < profile->totals.events.all.count; id++) {
		const struct pd_text_event *event = &profile->totals.events.all.items[id];

		if (event->weight > INT64_MAX * PD_WEIGHT_ONE)
			pd_die("the weights add up to more than 2^63 - 1, which pprof cannot hold");
		if (has_counts(event)) {
			char *type = event == first ? pd_strdup("samples")
						    : pd_format("%s_samples", event->title);

			add_value_type(pprof, PROFILE_SAMPLE_TYPE, type, "count");
			free(type);
		}
		if (event->samples)
			add_event_type(pprof, PROFILE_SAMPLE_TYPE, event);
	}
	add_event_type(pprof, PROFILE_PERIOD_TYPE, first);
	if (has_counts(first))
		protobuf_add_number(&pprof->out, PROFILE_PERIOD,
				    (uint64_t)(first->weight / PD_WEIGHT_ONE) / first->samples);
	protobuf_add_number(&pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE,
			    string_index(pprof, pd_str(first->title ?: "weight")));
	protobuf_add_number(&pprof->out, PROFILE_DURATION_NANOS, profile->end - profile->start);
}

static void write_gzipped(struct pd_str bytes)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
	struct pd_buf out = { 0 };
	size_t room;

	if (!compressor)
		pd_die("out of memory");
	room = libdeflate_gzip_compress_bound(compressor, bytes.len);
	out.len = libdeflate_gzip_compress(compressor, bytes.ptr, bytes.len,
					   pd_buf_room(&out, room), room);
	pd_flush(&out);
	libdeflate_free_compressor(compressor);
	pd_buf_release(&out);
}

static void release(struct pprof *pprof)
{
	free(pprof->exact_sums);
	pd_buf_release(&pprof->out);
	pd_buf_release(&pprof->sample);
	pd_buf_release(&pprof->location);
	pd_buf_release(&pprof->part);
	pd_buf_release(&pprof->text);
	pd_strings_release(&pprof->strings);
	pd_strings_release(&pprof->objects);
	pd_strings_release(&pprof->functions);
	pd_strings_release(&pprof->locations);
}

void write_pprof(const struct pd_profile *profile, const struct pd_strings *places)
{
	struct pprof pprof = { .profile = profile,
			       .places = places,
			       .exact_sums = pd_alloc(profile->totals.events.all.count,
						      sizeof(pd_weight)) };
	struct pd_losses_note note = pd_losses_note(&profile->totals.losses);
	bool fractional = false;

	for (size_t id = 0; id < profile->entries.count; id++)
		fractional |= profile->entries.items[id].weight % PD_WEIGHT_ONE != 0;
	if (fractional)
		pd_warn("pprof has whole weights only, so fractions are carried over to the next stack");
	string_index(&pprof, PD_STR("")); /* the table must start with this */
	add_types(&pprof);
	protobuf_add_number(&pprof.out, PROFILE_COMMENT, string_index(&pprof, pd_str(note.text)));
	for (size_t i = 0; i < profile->threads.count; i++)
		add_thread(&pprof, &profile->threads.items[i]);
	for (size_t i = 0; i < pprof.strings.keys.count; i++)
		protobuf_add_bytes(&pprof.out, PROFILE_STRING_TABLE, pprof.strings.keys.items[i]);
	write_gzipped(pd_buf_str(&pprof.out));
	release(&pprof);
}
