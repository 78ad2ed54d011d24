#include "perfdata/scanner.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	HEADER_SIZE = sizeof(struct perf_event_header),
	PREFETCHED_RECORDS = 6
};

static int fail_at_record(const struct walk *walk, const char *verb, const char *problem,
			  struct pd_error *err)
{
	return pd_fail(err,
		       "%s: record at offset %" PRIu64 " %s%s; the samples before it are whole",
		       walk->source->name, walk->offset, verb, problem);
}

static int fail_as_cut(const struct walk *walk, struct pd_error *err)
{
	const struct source *source = walk->source;
	struct pd_error why;

	if (source->read_error)
		return fail_at_record(walk, "cannot be read: ", strerror(source->read_error), err);
	pd_error_set(&why, 0, "is cut short: the file ends at offset %" PRIu64,
		     source->consumed + source->bytes.len);
	return fail_at_record(walk, "", why.text, err);
}

static struct pd_str compressed_payload(const struct pd_perf_record *record)
{
	struct pd_cursor body = pd_perf_record_body(record);
	uint64_t size = record->type == PD_RECORD_COMPRESSED2 ? pd_take_u64(&body) : UINT64_MAX;

	return pd_take_bytes(&body, PD_MIN(size, pd_cursor_left(&body)));
}

static bool is_compressed(const struct pd_perf_record *record)
{
	return record->type == PD_RECORD_COMPRESSED || record->type == PD_RECORD_COMPRESSED2;
}

static void start_inflating(struct walk *walk, const struct pd_perf_record *record)
{
	inflater_feed(&walk->inflater, compressed_payload(record));
	walk->inflating = true;
}

static bool is_text(struct pd_str bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		if (!isprint((unsigned char)bytes.ptr[i]) && !isspace((unsigned char)bytes.ptr[i]))
			return false;
	return bytes.len >= HEADER_SIZE;
}

/* Fewer bytes are left than the next record takes. */
static int meet_end(struct walk *walk, struct pd_str rest, struct pd_error *err)
{
	struct pd_perf_record record;

	if (walk->end == UINT64_MAX && is_text(rest)) {
		walk->recording->warn("%s: passed over the text from offset %" PRIu64
				      " on; was standard error sent to the same file?",
				      walk->source->name, walk->offset);
		return 0;
	}
	if (rest.len > HEADER_SIZE) {
		record = pd_perf_record_at(rest.ptr, walk->recording->events.swapped);
		record.size = rest.len;
		if (is_compressed(&record)) /* its first blocks may be whole */
			start_inflating(walk, &record);
	}
	walk->torn = rest.len || walk->end != UINT64_MAX || walk->source->read_error ||
		     inflater_is_torn(&walk->inflater);
	return walk->torn && !walk->inflating ? fail_as_cut(walk, err) : 0;
}

static int next_outer(struct walk *walk, struct pd_perf_record *record, struct pd_error *err)
{
	struct source *source = walk->source;
	struct pd_str bytes;

	walk->offset = source_offset(source);
	if (walk->offset >= walk->end)
		return inflater_is_torn(&walk->inflater)
			       ? fail_at_record(walk, "",
						"is missing: the compressed data stops inside it",
						err)
			       : 0;
	bytes = source_peek(source, HEADER_SIZE);
	if (bytes.len < HEADER_SIZE)
		return meet_end(walk, bytes, err);
	*record = pd_perf_record_at(bytes.ptr, walk->recording->events.swapped);
	if (record->size < HEADER_SIZE || record->size > walk->end - walk->offset)
		return fail_at_record(walk, "", "has an impossible size", err);
	bytes = source_peek(source, record->size);
	if (bytes.len < record->size)
		return meet_end(walk, bytes, err);
	record->bytes = bytes.ptr;
	source->position += record->size;
	/* Stack copies are large and alike, so each header is a cache miss that can be foreseen. */
	if (bytes.len > PREFETCHED_RECORDS * record->size)
		__builtin_prefetch(bytes.ptr + PREFETCHED_RECORDS * record->size);
	walk->lasting = !source->streamed;
	return 1;
}

/* Note a compressed payload, or bytes that follow the record, to be dealt with on the next call. */
static void note_sequel(struct walk *walk, const struct pd_perf_record *record)
{
	struct pd_cursor body = pd_perf_record_body(record);

	if (is_compressed(record)) {
		start_inflating(walk, record);
	} else if (record->type == PD_RECORD_AUXTRACE) {
		walk->followed_by = pd_take_u64(&body);
	} else if (record->type == PD_RECORD_TRACING_DATA) {
		uint32_t count = pd_take_u32(&body);

		walk->followed_by = count > pd_cursor_left(&body) ? count : 0;
	}
	walk->followed_type = record->type;
}

static int take_following_bytes(struct walk *walk, struct pd_error *err)
{
	uint64_t count = walk->followed_by;

	walk->followed_by = 0;
	if (count > walk->end - source_offset(walk->source))
		return fail_at_record(walk, "", "has an impossible size", err);
	if (walk->followed_type == PD_RECORD_TRACING_DATA) {
		struct pd_str bytes;

		if (count > MAX_TRACING_DATA_BYTES)
			return fail_at_record(
				walk, "",
				"has more than 256 MiB of tracing data, which is the limit", err);
		bytes = source_peek(walk->source, count);
		if (bytes.len >= count)
			recording_add_tracing_data(walk->recording,
						   (struct pd_str){ bytes.ptr, count });
	}
	return source_skip(walk->source, count) ? 0 : fail_as_cut(walk, err);
}

static int next_inner(struct walk *walk, struct pd_perf_record *record, struct pd_error *err)
{
	struct pd_error why;
	int got = inflater_next(&walk->inflater, walk->recording->events.swapped, record, &why);

	walk->lasting = false;
	walk->inflating = got > 0;
	if (got <= 0 && walk->torn)
		return fail_as_cut(walk, err);
	return got < 0 ? fail_at_record(walk, "", why.text, err) : got;
}

static int next_any(struct walk *walk, struct pd_perf_record *record, struct pd_error *err)
{
	int got = walk->inflating ? next_inner(walk, record, err) : 0;

	if (got)
		return got;
	if (walk->followed_by && take_following_bytes(walk, err) < 0)
		return -1;
	got = next_outer(walk, record, err);
	if (got > 0 && record->type >= PD_RECORD_ATTR)
		note_sequel(walk, record);
	return !got && walk->inflating ? next_inner(walk, record, err) : got;
}

int walk_next(struct walk *walk, struct pd_perf_record *record, struct pd_error *err)
{
	int got = next_any(walk, record, err);
	struct pd_error why;

	if (got > 0 && record->type >= PD_RECORD_ATTR &&
	    recording_absorb(walk->recording, record, &why) < 0)
		return fail_at_record(walk, "brings ", why.text, err);
	return got;
}

void walk_release(struct walk *walk)
{
	inflater_release(&walk->inflater);
}
