/* The file form is laid out as: header, ids, attrs, preamble, data, feature table, features. The
 * preamble, where perf never looks, repeats the features as the pipe form has them, so that a file
 * whose end is missing still has its names and tracepoint formats. The header claims no features
 * until they are all written. */
#include <zstd.h>

#include "cli/output.h"
#include "cmd/record/format.h"
#include "perf/compose.h"
#include "perfdata/write_features.h"

enum {
	EVENT_UPDATE_NAME = 2,
	COMPRESSED_PIECE = 60 << 10, /* even if it grows, it fits a record */
};

struct data_format {
	struct format format;
	struct sink *sink;
	struct data_records records;
	struct pd_perf_file_header header;
	ZSTD_CCtx *compressor; /* NULL without -z */
	struct pd_buf out;
};

static void add_attr_records(struct pd_buf *out, const struct pd_perf_events *shown)
{
	for (size_t i = 0; i < shown->all.count; i++) {
		size_t start = compose_begin(out, PD_RECORD_ATTR, 0);

		data_add_attr(out, shown->all.items[i]);
		compose_u64(out, data_event_id(shown->all.items[i]));
		compose_end(out, start);
	}
}

/* One that is too long for a record is left out; for the events, name records make up for it. */
static void add_feature_records(struct pd_buf *out, const struct data_records *records)
{
	for (enum pd_perf_feature feature = PD_FEATURE_HOSTNAME; feature <= DATA_LAST_FEATURE;
	     feature++) {
		size_t start = compose_begin(out, PD_RECORD_FEATURE, 0), empty;

		compose_u64(out, feature);
		empty = out->len;
		data_add_feature(out, feature, records->plan, &records->summary);
		if (out->len == empty || out->len - start > PD_LONGEST_RECORD - 8)
			out->len = start;
		else
			compose_end(out, start);
	}
}

static void add_name_records(struct pd_buf *out, const struct pd_perf_events *shown)
{
	for (size_t i = 0; i < shown->all.count; i++) {
		size_t start = compose_begin(out, PD_RECORD_EVENT_UPDATE, 0);

		compose_u64(out, EVENT_UPDATE_NAME);
		compose_u64(out, data_event_id(shown->all.items[i]));
		compose_text(out, pd_str(shown->all.items[i]->name));
		compose_end(out, start);
	}
}

static void add_tracing_record(struct pd_buf *out, const struct pd_buf *tracing_data)
{
	size_t start;

	if (!tracing_data->len)
		return;
	start = compose_begin(out, PD_RECORD_TRACING_DATA, 0);
	compose_u32(out, (tracing_data->len + 7) / 8 * 8);
	compose_end(out, start);
	pd_buf_add_str(out, pd_buf_str(tracing_data));
	compose_padding(out, start);
}

static void begin_pipe(struct data_format *self, const struct plan *plan)
{
	struct pd_buf *out = &self->out;
	size_t start;

	compose_u64(out, PD_PERF_MAGIC);
	compose_u64(out, PD_PERF_PIPE_HEADER_SIZE);
	add_attr_records(out, &plan->shown);
	add_feature_records(out, &self->records);
	start = compose_begin(out, PD_RECORD_FEATURE, 0); /* an empty one ends them */
	compose_u64(out, DATA_LAST_FEATURE + 1);
	compose_end(out, start);
	add_tracing_record(out, &plan->tracing_data);
	add_name_records(out, &plan->shown);
}

static void begin_file(struct data_format *self, const struct plan *plan)
{
	struct pd_perf_file_header *header = &self->header;
	const struct pd_perf_events *shown = &plan->shown;
	struct pd_buf *out = &self->out;

	*header = (struct pd_perf_file_header){
		.magic = PD_PERF_MAGIC,
		.size = sizeof(*header),
		.attr_size = PERF_ATTR_SIZE_VER7 + sizeof(struct pd_perf_section),
	};
	pd_buf_add(out, header, sizeof(*header));
	for (size_t i = 0; i < shown->all.count; i++)
		compose_u64(out, data_event_id(shown->all.items[i]));
	header->attrs = (struct pd_perf_section){ out->len, shown->all.count * header->attr_size };
	for (size_t i = 0; i < shown->all.count; i++) {
		data_add_attr(out, shown->all.items[i]);
		compose_u64(out, sizeof(*header) + i * sizeof(uint64_t));
		compose_u64(out, sizeof(uint64_t));
	}
	add_feature_records(out, &self->records);
	add_tracing_record(out, &plan->tracing_data);
	add_name_records(out, shown);
	header->data.offset = out->len;
	memcpy(out->ptr, header, sizeof(*header));
	compose_round(out); /* perf takes a file with no data to be damaged */
	self->sink->count_at = offsetof(struct pd_perf_file_header, data.size);
	self->sink->counted_from = header->data.offset;
}

static void finish_file(struct data_format *self)
{
	struct pd_perf_file_header *header = &self->header;
	PD_VEC(struct pd_perf_section) table = { 0 };
	struct pd_buf *sections = &self->out;
	uint64_t table_at = self->sink->written, sections_at;

	for (enum pd_perf_feature feature = 1; feature <= DATA_LAST_FEATURE; feature++) {
		size_t start = sections->len;

		data_add_feature(sections, feature, self->records.plan, &self->records.summary);
		if (sections->len == start)
			continue;
		pd_vec_push(&table, (struct pd_perf_section){ start, sections->len - start });
		header->features[0] |= (uint64_t)1 << feature;
	}
	sections_at = table_at + table.count * sizeof(*table.items);
	for (size_t i = 0; i < table.count; i++)
		table.items[i].offset += sections_at;
	header->data.size = table_at - header->data.offset;
	sink_write_at(self->sink, (struct pd_str){ (char *)table.items, sections_at - table_at },
		      table_at);
	sink_write_at(self->sink, pd_buf_str(sections), sections_at);
	sink_write_at(self->sink, (struct pd_str){ (char *)header, sizeof(*header) }, 0);
	free(table.items);
}

/* All the pieces form one zstd frame, which is never closed. These records take no padding. */
static void add_compressed(struct data_format *self, struct pd_str piece)
{
	struct perf_event_header header = { .type = PD_RECORD_COMPRESSED };
	char *record = pd_buf_room(&self->out, PD_LONGEST_RECORD);
	ZSTD_outBuffer to = { record, PD_LONGEST_RECORD, sizeof(header) };
	ZSTD_inBuffer from = { piece.ptr, piece.len, 0 };
	size_t left = ZSTD_compressStream2(self->compressor, &to, &from, ZSTD_e_flush);

	if (left)
		pd_die("cannot compress the recording: %s", ZSTD_getErrorName(left));
	header.size = to.pos;
	memcpy(record, &header, sizeof(header));
	self->out.len += to.pos;
}

static void flush(struct format *format)
{
	struct data_format *self = (struct data_format *)format;
	struct pd_buf *records = &self->records.bytes;
	struct pd_buf *out = self->compressor ? &self->out : records;

	if (!records->len)
		return;
	for (size_t at = 0; self->compressor && at < records->len; at += COMPRESSED_PIECE)
		add_compressed(self,
			       (struct pd_str){ records->ptr + at,
						PD_MIN(records->len - at, COMPRESSED_PIECE) });
	/* Nothing older will follow, and it takes two rounds to tell a reader so. */
	compose_round(out);
	compose_round(out);
	sink_give(self->sink, out);
	records->len = 0;
}

static void add_sample(struct format *format, const struct pd_resolved *sample)
{
	data_add_sample(&((struct data_format *)format)->records, sample);
}

static void add_record(struct format *format, const struct pd_perf_record *record)
{
	data_add_record(&((struct data_format *)format)->records, record);
}

static void add_lost(struct format *format, uint64_t samples)
{
	data_add_lost(&((struct data_format *)format)->records, samples);
}

static void finish(struct format *format)
{
	struct data_format *self = (struct data_format *)format;

	flush(format);
	sink_drain(self->sink);
	if (self->sink->is_own_file)
		finish_file(self);
	ZSTD_freeCCtx(self->compressor);
	data_records_release(&self->records);
	pd_buf_release(&self->out);
	free(self);
}

struct format *format_perf_data(const struct plan *plan, struct sink *sink,
				struct pd_objects *objects)
{
	struct data_format *self = pd_alloc(1, sizeof(*self));

	self->format = (struct format){ add_sample, add_record, add_lost, flush, finish };
	self->sink = sink;
	self->records = (struct data_records){ plan, .objects = objects };
	if (plan->opt->compress) {
		self->compressor = ZSTD_createCCtx();
		if (!self->compressor)
			pd_die("out of memory");
		ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_compressionLevel,
				       DATA_COMPRESSION_LEVEL);
	}
	if (sink->is_own_file)
		begin_file(self, plan);
	else
		begin_pipe(self, plan);
	sink_give(sink, &self->out);
	return &self->format;
}
