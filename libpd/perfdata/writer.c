/* The file form is laid out as: header, ids, attrs, preamble, data, feature table, features. The
 * preamble, where perf never looks, repeats the features as the pipe form has them, so that a file
 * whose end is missing still has its names and tracepoint formats. The header claims no features
 * until they are all written. */
#include "perfdata/writer.h"

#include <zstd.h>

enum {
	EVENT_UPDATE_NAME = 2,
	COMPRESSED_PIECE = 60 << 10, /* even if it grows, it fits a record */
};

static void add_attr_records(struct pd_buf *out, const struct pd_perf_events *events)
{
	for (size_t i = 0; i < events->all.count; i++) {
		size_t start = pd_compose_begin(out, PD_RECORD_ATTR, 0);

		pd_buf_add(out, &events->all.items[i]->attr, PERF_ATTR_SIZE_VER7);
		pd_compose_u64(out, pd_writer_event_id(events->all.items[i]));
		pd_compose_end(out, start);
	}
}

/* One that is too long for a record is left out; for the events, name records make up for it. */
static void add_feature_records(struct pd_buf *out, const struct pd_writer *writer)
{
	for (enum pd_perf_feature feature = PD_FEATURE_HOSTNAME; feature <= PD_FEATURE_PMU_CAPS;
	     feature++) {
		size_t start = pd_compose_begin(out, PD_RECORD_FEATURE, 0), empty;

		pd_compose_u64(out, feature);
		empty = out->len;
		pd_writer_add_feature(writer, feature, out);
		if (out->len == empty || out->len - start > PD_LONGEST_RECORD - 8)
			out->len = start;
		else
			pd_compose_end(out, start);
	}
}

static void add_name_records(struct pd_buf *out, const struct pd_perf_events *events)
{
	for (size_t i = 0; i < events->all.count; i++) {
		size_t start = pd_compose_begin(out, PD_RECORD_EVENT_UPDATE, 0);

		pd_compose_u64(out, EVENT_UPDATE_NAME);
		pd_compose_u64(out, pd_writer_event_id(events->all.items[i]));
		pd_compose_text(out, pd_str(events->all.items[i]->name));
		pd_compose_end(out, start);
	}
}

static void add_tracing_record(struct pd_buf *out, struct pd_str tracing_data)
{
	size_t start;

	if (!tracing_data.len)
		return;
	start = pd_compose_begin(out, PD_RECORD_TRACING_DATA, 0);
	pd_compose_u32(out, (tracing_data.len + 7) / 8 * 8);
	pd_compose_end(out, start);
	pd_buf_add_str(out, tracing_data);
	pd_compose_padding(out, start);
}

static void begin_pipe(struct pd_writer *writer, struct pd_buf *out)
{
	size_t start;

	pd_compose_u64(out, PD_PERF_MAGIC);
	pd_compose_u64(out, PD_PERF_PIPE_HEADER_SIZE);
	add_attr_records(out, writer->events);
	add_feature_records(out, writer);
	start = pd_compose_begin(out, PD_RECORD_FEATURE, 0); /* an empty one ends them */
	pd_compose_u64(out, PD_FEATURE_PMU_CAPS + 1);
	pd_compose_end(out, start);
	add_tracing_record(out, writer->tracing_data);
	add_name_records(out, writer->events);
}

static void begin_file(struct pd_writer *writer, struct pd_buf *out)
{
	struct pd_perf_file_header *header = &writer->header;
	const struct pd_perf_events *events = writer->events;

	*header = (struct pd_perf_file_header){
		.magic = PD_PERF_MAGIC,
		.size = sizeof(*header),
		.attr_size = PERF_ATTR_SIZE_VER7 + sizeof(struct pd_perf_section),
	};
	pd_buf_add(out, header, sizeof(*header));
	for (size_t i = 0; i < events->all.count; i++)
		pd_compose_u64(out, pd_writer_event_id(events->all.items[i]));
	header->attrs = (struct pd_perf_section){ out->len, events->all.count * header->attr_size };
	for (size_t i = 0; i < events->all.count; i++) {
		pd_buf_add(out, &events->all.items[i]->attr, PERF_ATTR_SIZE_VER7);
		pd_compose_u64(out, sizeof(*header) + i * sizeof(uint64_t));
		pd_compose_u64(out, sizeof(uint64_t));
	}
	add_feature_records(out, writer);
	add_tracing_record(out, writer->tracing_data);
	add_name_records(out, events);
	header->data.offset = out->len;
	memcpy(out->ptr, header, sizeof(*header));
	pd_compose_round(out); /* perf takes a file with no data to be damaged */
}

void pd_writer_begin(struct pd_writer *writer, struct pd_buf *out)
{
	(writer->is_pipe ? begin_pipe : begin_file)(writer, out);
}

void pd_writer_add_sample(struct pd_writer *writer, struct pd_perf_sample *sample)
{
	writer->first_time = writer->first_time ?: sample->time;
	writer->last_time = sample->time;
	sample->id = pd_writer_event_id(sample->event);
	pd_compose_sample(&writer->records, sample);
}

char *pd_writer_add_record(struct pd_writer *writer, const struct pd_perf_event *event,
			   const struct pd_perf_record *record)
{
	uint64_t id = pd_writer_event_id(event ?: writer->events->all.items[0]);
	char *copy = pd_buf_room(&writer->records, record->size);

	pd_buf_add(&writer->records, record->bytes, record->size);
	memcpy(copy + record->size - sizeof(id), &id, sizeof(id));
	if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE)
		memcpy(copy + sizeof(struct perf_event_header) + sizeof(uint64_t), &id, sizeof(id));
	return copy;
}

void pd_writer_add_lost(struct pd_writer *writer, uint64_t count)
{
	pd_compose_lost(
		&writer->records, count, false,
		(struct pd_sample_id){ .time = writer->last_time,
				       .id = pd_writer_event_id(writer->events->all.items[0]) });
}

void pd_writer_add_build_id(struct pd_writer *writer, struct pd_str path, const uint8_t *id,
			    size_t len, uint16_t mode)
{
	struct pd_perf_build_id_entry entry = { .header.misc = mode | PD_BUILD_ID_HAS_SIZE,
						.pid = -1,
						.id_size = len };
	size_t start = writer->build_ids.len;

	memcpy(entry.id, id, len);
	pd_buf_add(&writer->build_ids, &entry, sizeof(entry));
	pd_compose_text(&writer->build_ids, path);
	pd_compose_end(&writer->build_ids, start);
}

/* All the pieces form one zstd frame, which is never closed. These records take no padding. */
static int add_compressed(struct pd_writer *writer, struct pd_buf *out, struct pd_error *err)
{
	if (!writer->compressor && !(writer->compressor = ZSTD_createCCtx()))
		return pd_fail(err, "out of memory");
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, PD_COMPRESSION_LEVEL);
	for (size_t at = 0; at < writer->records.len; at += COMPRESSED_PIECE) {
		struct perf_event_header header = { .type = PD_RECORD_COMPRESSED };
		ZSTD_outBuffer to = { pd_buf_room(out, PD_LONGEST_RECORD), PD_LONGEST_RECORD,
				      sizeof(header) };
		ZSTD_inBuffer from = { writer->records.ptr + at,
				       PD_MIN(writer->records.len - at, COMPRESSED_PIECE), 0 };
		size_t left = ZSTD_compressStream2(writer->compressor, &to, &from, ZSTD_e_flush);

		if (left)
			return pd_fail(err, "cannot compress the recording: %s",
				       ZSTD_getErrorName(left));
		header.size = to.pos;
		memcpy(to.dst, &header, sizeof(header));
		out->len += to.pos;
	}
	return 0;
}

int pd_writer_flush(struct pd_writer *writer, struct pd_buf *out, struct pd_error *err)
{
	struct pd_buf empty = *out;

	if (!writer->records.len)
		return 0;
	if (!writer->compress) {
		*out = writer->records;
		writer->records = empty;
	} else if (add_compressed(writer, out, err) < 0) {
		return -1;
	}
	writer->records.len = 0;
	/* Nothing older will follow, and it takes two rounds to tell a reader so. */
	pd_compose_round(out);
	pd_compose_round(out);
	return 0;
}

void pd_writer_finish(struct pd_writer *writer, uint64_t offset, struct pd_buf *out)
{
	struct pd_perf_section table[PD_FEATURE_PMU_CAPS];
	struct pd_buf sections = { 0 };
	size_t count = 0;

	for (enum pd_perf_feature feature = 1; feature <= PD_FEATURE_PMU_CAPS; feature++) {
		size_t start = sections.len;

		pd_writer_add_feature(writer, feature, &sections);
		if (sections.len == start)
			continue;
		table[count++] = (struct pd_perf_section){ start, sections.len - start };
		writer->header.features[0] |= (uint64_t)1 << feature;
	}
	for (size_t i = 0; i < count; i++)
		table[i].offset += offset + count * sizeof(*table);
	writer->header.data.size = offset - writer->header.data.offset;
	pd_buf_add(out, table, count * sizeof(*table));
	pd_buf_add_str(out, pd_buf_str(&sections));
	pd_buf_release(&sections);
}

void pd_writer_release(struct pd_writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	writer->compressor = NULL;
	writer->first_time = 0;
	pd_buf_release(&writer->records);
	pd_buf_release(&writer->build_ids);
}
