#include "perfdata/layout.h"

#include <errno.h>
#include <inttypes.h>

enum {
	OLDEST_HEADER_SIZE = offsetof(struct pd_perf_file_header, features),
	/* A section that runs further past the end of the file is damaged rather than cut. */
	MAX_LIKELY_SECTION_BYTES = 1 << 28,
	MAX_SECTION_PADDING = 64,
};

static struct pd_perf_section take_section(struct pd_cursor *cursor)
{
	struct pd_perf_section section;

	section.offset = pd_take_u64(cursor);
	section.size = pd_take_u64(cursor);
	return section;
}

/* A null ptr if the section is not all within the file. */
static struct pd_str section_bytes(struct pd_str file, struct pd_perf_section section)
{
	if (section.offset > file.len || section.size > file.len - section.offset)
		return (struct pd_str){ 0 };
	return (struct pd_str){ file.ptr + section.offset, section.size };
}

static int refuse(const struct pd_data_file *source, struct pd_str start, struct pd_error *err)
{
	const char *problem = "is not a perf.data file";

	if (source->read_error)
		return pd_fail(err, "%s: %s", source->name, strerror(source->read_error));
	if (!start.len)
		problem = "is empty";
	else if (pd_str_starts(start, "#pd "))
		problem = "is a sample stream already; give it to pd-symbolize";
	else if (pd_str_starts(start, "\x28\xb5\x2f\xfd"))
		problem = "is compressed as a whole; pipe it through zstd -dc";
	else if (pd_str_starts(start, "\x1f\x8b"))
		problem = "is compressed as a whole; pipe it through gzip -dc";
	return pd_fail(err, "%s: %s", source->name, problem);
}

static int cut_in_header(const struct pd_data_file *source, struct pd_error *err)
{
	return pd_fail(err, "%s: cut short at offset %zu, inside its header; it holds no samples",
		       source->name, source->bytes.len);
}

static int read_magic(struct pd_data_file *source, bool *swapped, uint64_t *size,
		      struct pd_error *err)
{
	struct pd_str start = pd_data_file_peek(source, PD_PERF_PIPE_HEADER_SIZE);
	bool is_first_version = pd_str_starts(start, "PERFFILE");

	if (start.len < PD_PERF_PIPE_HEADER_SIZE)
		return pd_str_starts(start, "PERF") ? cut_in_header(source, err)
						    : refuse(source, start, err);
	/* The first version's magic is the same in either byte order. */
	if (is_first_version)
		*swapped = pd_load_u64(start.ptr + 8, false) > UINT32_MAX;
	else
		*swapped = pd_load_u64(start.ptr, false) != PD_PERF_MAGIC;
	if (!is_first_version && pd_load_u64(start.ptr, *swapped) != PD_PERF_MAGIC)
		return refuse(source, start, err);
	*size = pd_load_u64(start.ptr + 8, *swapped);
	if (*size != PD_PERF_PIPE_HEADER_SIZE && *size < OLDEST_HEADER_SIZE)
		return pd_fail(err, "%s: its header has the impossible size %" PRIu64, source->name,
			       *size);
	return 0;
}

static int read_header(const struct pd_data_file *source, bool swapped,
		       struct pd_perf_file_header *header, struct pd_error *err)
{
	struct pd_cursor cursor = pd_cursor(source->bytes, swapped);

	header->magic = pd_take_u64(&cursor);
	header->size = pd_take_u64(&cursor);
	header->attr_size = pd_take_u64(&cursor);
	header->attrs = take_section(&cursor);
	header->data = take_section(&cursor);
	header->event_types = take_section(&cursor);
	for (size_t i = 0; header->size >= sizeof(*header) && i < PD_COUNT(header->features); i++)
		header->features[i] = pd_take_u64(&cursor);
	/* The bits are in longs, which on the other machine may have had 32. It always has a name.
	 */
	if (swapped && header->features[0] >> 32 & 1 << PD_FEATURE_HOSTNAME &&
	    !(header->features[0] & 1 << PD_FEATURE_HOSTNAME))
		for (size_t i = 0; i < PD_COUNT(header->features); i++)
			header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
	return cursor.overrun ? cut_in_header(source, err) : 0;
}

static int read_events(const struct pd_data_file *source, const struct pd_perf_file_header *header,
		       struct pd_recording *recording, struct pd_error *err)
{
	struct pd_cursor entries =
		pd_cursor(section_bytes(source->bytes, header->attrs), recording->events.swapped);
	struct pd_error why;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct pd_perf_section) ||
	    header->attrs.size < header->attr_size)
		return pd_fail(err, "%s: its header lists no events; it is damaged", source->name);
	if (header->attrs.size / header->attr_size > PD_MAX_EVENTS)
		return pd_fail(err, "%s: its header lists more than %d events, which is the limit",
			       source->name, PD_MAX_EVENTS);
	if (!pd_cursor_left(&entries))
		return cut_in_header(source, err);
	while (pd_cursor_left(&entries) >= header->attr_size) {
		struct pd_str attr =
			pd_take_bytes(&entries, header->attr_size - sizeof(struct pd_perf_section));
		struct pd_str ids = section_bytes(source->bytes, take_section(&entries));

		if (pd_recording_add_event(
			    recording, attr,
			    (struct pd_words){ ids.ptr, ids.len / 8, entries.swapped }, &why) < 0)
			return pd_fail(err, "%s: its header has %s", source->name, why.text);
	}
	return 0;
}

static bool has_feature(const struct pd_perf_file_header *header, unsigned feature)
{
	return header->features[feature / 64] >> feature % 64 & 1;
}

static bool looks_cut(struct pd_perf_section section, struct pd_str file)
{
	return section.offset <= file.len + MAX_SECTION_PADDING &&
	       section.size < MAX_LIKELY_SECTION_BYTES;
}

/* Gives whether the file ends among them: from some section on, all are missing. */
static bool read_features(struct pd_str file, const struct pd_perf_file_header *header,
			  size_t table_at, struct pd_recording *recording)
{
	struct pd_cursor table = pd_cursor(file, recording->events.swapped);
	unsigned cut_from = PD_FEATURE_COUNT;

	pd_take_bytes(&table, table_at);
	for (unsigned feature = 0; feature < PD_FEATURE_COUNT; feature++) {
		struct pd_perf_section section;
		struct pd_str bytes;

		if (!has_feature(header, feature))
			continue;
		section = take_section(&table);
		if (table.overrun)
			return true;
		bytes = section.size ? section_bytes(file, section) : PD_STR("");
		if (bytes.ptr)
			pd_recording_set_feature(recording, feature, bytes);
		if (bytes.len)
			cut_from = PD_FEATURE_COUNT;
		else if (!bytes.ptr && cut_from == PD_FEATURE_COUNT && looks_cut(section, file))
			cut_from = feature;
	}
	for (unsigned feature = 0; feature < cut_from; feature++)
		if (has_feature(header, feature) && !recording->features[feature].ptr)
			pd_recording_note_damage(recording, feature);
	return cut_from < PD_FEATURE_COUNT;
}

static struct pd_str find_preamble(struct pd_str file, const struct pd_perf_file_header *header,
				   bool swapped)
{
	uint64_t start = header->attrs.offset + header->attrs.size;
	struct pd_str gap =
		section_bytes(file, (struct pd_perf_section){ start, header->data.offset - start });

	if (gap.len < sizeof(struct perf_event_header) ||
	    pd_perf_record_at(gap.ptr, swapped).type != PD_RECORD_FEATURE)
		return PD_STR("");
	return gap;
}

/* A size of 0 is true if the offset of a feature stands where the first record would. */
static bool lacks_data_size(struct pd_str file, const struct pd_perf_file_header *header,
			    bool swapped)
{
	struct pd_cursor cursor = pd_cursor(file, swapped);
	uint64_t first_word;

	pd_take_bytes(&cursor, header->data.offset);
	first_word = pd_take_u64(&cursor);
	return !header->data.size &&
	       (first_word <= header->data.offset || first_word > PD_MIN(file.len, UINT32_MAX));
}

static int read_file_form(struct pd_layout *layout, struct pd_data_file *source,
			  struct pd_recording *recording, struct pd_error *err)
{
	struct pd_perf_file_header header = { 0 };
	bool swapped = recording->events.swapped;
	struct pd_str preamble;

	if (read_header(source, swapped, &header, err) < 0 ||
	    read_events(source, &header, recording, err) < 0)
		return -1;
	if (!pd_data_file_skip(source, header.data.offset))
		return cut_in_header(source, err);
	preamble = find_preamble(source->bytes, &header, swapped);
	layout->unfinished = lacks_data_size(source->bytes, &header, swapped) ||
			     (preamble.len && !header.features[0]);
	if (!layout->unfinished)
		layout->data_end = header.data.offset + PD_MIN(header.data.size, INT64_MAX);
	if (layout->data_end <= source->bytes.len)
		layout->features_cut =
			read_features(source->bytes, &header, layout->data_end, recording);
	if (layout->data_end > source->bytes.len || layout->features_cut)
		layout->preamble = preamble;
	return 0;
}

int pd_layout_read(struct pd_layout *layout, struct pd_data_file *source,
		   struct pd_recording *recording, struct pd_error *err)
{
	uint64_t header_size = 0;

	*layout = (struct pd_layout){ .data_end = UINT64_MAX };
	if (read_magic(source, &recording->events.swapped, &header_size, err) < 0)
		return -1;
	layout->is_pipe = header_size == PD_PERF_PIPE_HEADER_SIZE;
	if (layout->is_pipe)
		source->position += PD_PERF_PIPE_HEADER_SIZE;
	else if ((source->streamed && pd_data_file_spool(source, err) < 0) ||
		 read_file_form(layout, source, recording, err) < 0)
		return -1;
	layout->data_start = source->position;
	return 0;
}
