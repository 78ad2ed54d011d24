#include "perfdata/scanner.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	HEADER_SIZE = sizeof(struct perf_event_header),
	PREFETCHED_RECORDS = 6
};

static int fail_at_record(const struct pd_scanner *scanner, const char *verb, const char *problem,
			  struct pd_error *err)
{
	return pd_fail(err,
		       "%s: record at offset %" PRIu64 " %s%s; the samples before it are whole",
		       scanner->source->name, scanner->offset, verb, problem);
}

static int fail_as_cut(const struct pd_scanner *scanner, struct pd_error *err)
{
	const struct pd_data_file *source = scanner->source;
	struct pd_error why;

	if (source->read_error)
		return fail_at_record(scanner, "cannot be read: ", strerror(source->read_error),
				      err);
	pd_error_set(&why, 0, "is cut short: the file ends at offset %" PRIu64,
		     source->consumed + source->bytes.len);
	return fail_at_record(scanner, "", why.text, err);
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

static void start_inflating(struct pd_scanner *scanner, const struct pd_perf_record *record)
{
	pd_inflater_feed(&scanner->inflater, compressed_payload(record));
	scanner->inflating = true;
}

static bool is_text(struct pd_str bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		if (!isprint((unsigned char)bytes.ptr[i]) && !isspace((unsigned char)bytes.ptr[i]))
			return false;
	return bytes.len >= HEADER_SIZE;
}

/* Fewer bytes are left than the next record takes. */
static int meet_end(struct pd_scanner *scanner, struct pd_str rest, struct pd_error *err)
{
	struct pd_perf_record record;

	if (scanner->end == UINT64_MAX && is_text(rest)) {
		scanner->recording->warn("%s: passed over the text from offset %" PRIu64
					 " on; was standard error sent to the same file?",
					 scanner->source->name, scanner->offset);
		return 0;
	}
	if (rest.len > HEADER_SIZE) {
		record = pd_perf_record_at(rest.ptr, scanner->recording->events.swapped);
		record.size = rest.len;
		if (is_compressed(&record)) /* its first blocks may be whole */
			start_inflating(scanner, &record);
	}
	scanner->torn = rest.len || scanner->end != UINT64_MAX || scanner->source->read_error ||
			pd_inflater_is_torn(&scanner->inflater);
	return scanner->torn && !scanner->inflating ? fail_as_cut(scanner, err) : 0;
}

static int next_outer(struct pd_scanner *scanner, struct pd_perf_record *record,
		      struct pd_error *err)
{
	struct pd_data_file *source = scanner->source;
	struct pd_str bytes;

	scanner->offset = pd_data_file_offset(source);
	if (scanner->offset >= scanner->end)
		return pd_inflater_is_torn(&scanner->inflater)
			       ? fail_at_record(scanner, "",
						"is missing: the compressed data stops inside it",
						err)
			       : 0;
	bytes = pd_data_file_peek(source, HEADER_SIZE);
	if (bytes.len < HEADER_SIZE)
		return meet_end(scanner, bytes, err);
	*record = pd_perf_record_at(bytes.ptr, scanner->recording->events.swapped);
	if (record->size < HEADER_SIZE || record->size > scanner->end - scanner->offset)
		return fail_at_record(scanner, "", "has an impossible size", err);
	bytes = pd_data_file_peek(source, record->size);
	if (bytes.len < record->size)
		return meet_end(scanner, bytes, err);
	record->bytes = bytes.ptr;
	source->position += record->size;
	/* Stack copies are large and alike, so each header is a cache miss that can be foreseen. */
	if (bytes.len > PREFETCHED_RECORDS * record->size)
		__builtin_prefetch(bytes.ptr + PREFETCHED_RECORDS * record->size);
	scanner->lasting = !source->streamed;
	return 1;
}

/* Note a compressed payload, or bytes that follow the record, to be dealt with on the next call. */
static void note_sequel(struct pd_scanner *scanner, const struct pd_perf_record *record)
{
	struct pd_cursor body = pd_perf_record_body(record);

	if (is_compressed(record)) {
		start_inflating(scanner, record);
	} else if (record->type == PD_RECORD_AUXTRACE) {
		scanner->followed_by = pd_take_u64(&body);
	} else if (record->type == PD_RECORD_TRACING_DATA) {
		uint32_t count = pd_take_u32(&body);

		scanner->followed_by = count > pd_cursor_left(&body) ? count : 0;
	}
	scanner->followed_type = record->type;
}

static int take_following_bytes(struct pd_scanner *scanner, struct pd_error *err)
{
	uint64_t count = scanner->followed_by;

	scanner->followed_by = 0;
	if (count > scanner->end - pd_data_file_offset(scanner->source))
		return fail_at_record(scanner, "", "has an impossible size", err);
	if (scanner->followed_type == PD_RECORD_TRACING_DATA) {
		struct pd_str bytes;

		if (count > PD_MAX_TRACING_DATA_BYTES)
			return fail_at_record(
				scanner, "",
				"has more than 256 MiB of tracing data, which is the limit", err);
		bytes = pd_data_file_peek(scanner->source, count);
		if (bytes.len >= count)
			pd_recording_add_tracing_data(scanner->recording,
						      (struct pd_str){ bytes.ptr, count });
	}
	return pd_data_file_skip(scanner->source, count) ? 0 : fail_as_cut(scanner, err);
}

static int next_inner(struct pd_scanner *scanner, struct pd_perf_record *record,
		      struct pd_error *err)
{
	struct pd_error why;
	int got = pd_inflater_next(&scanner->inflater, scanner->recording->events.swapped, record,
				   &why);

	scanner->lasting = false;
	scanner->inflating = got > 0;
	if (got <= 0 && scanner->torn)
		return fail_as_cut(scanner, err);
	return got < 0 ? fail_at_record(scanner, "", why.text, err) : got;
}

static int next_any(struct pd_scanner *scanner, struct pd_perf_record *record, struct pd_error *err)
{
	int got = scanner->inflating ? next_inner(scanner, record, err) : 0;

	if (got)
		return got;
	if (scanner->followed_by && take_following_bytes(scanner, err) < 0)
		return -1;
	got = next_outer(scanner, record, err);
	if (got > 0 && record->type >= PD_RECORD_ATTR)
		note_sequel(scanner, record);
	return !got && scanner->inflating ? next_inner(scanner, record, err) : got;
}

int pd_scanner_next(struct pd_scanner *scanner, struct pd_perf_record *record, struct pd_error *err)
{
	int got = next_any(scanner, record, err);
	struct pd_error why;

	if (got > 0 && record->type >= PD_RECORD_ATTR &&
	    pd_recording_absorb(scanner->recording, record, &why) < 0)
		return fail_at_record(scanner, "brings ", why.text, err);
	return got;
}

void pd_scanner_release(struct pd_scanner *scanner)
{
	pd_inflater_release(&scanner->inflater);
}
