#include "fields/tracepoint.h"

#include "fields/format.h"
#include "perf/cursor.h"
#include "text/escape.h"

struct reader {
	struct pd_formats *formats;
	struct pd_cursor cursor;
	unsigned long_size;
	size_t unreadable;
};

static unsigned take_byte(struct pd_cursor *cursor)
{
	struct pd_str byte = pd_take_bytes(cursor, 1);

	return byte.len ? (unsigned char)*byte.ptr : 0;
}

static struct pd_str take_text(struct pd_cursor *cursor)
{
	struct pd_str text = pd_take_bytes(cursor, strnlen(cursor->next, pd_cursor_left(cursor)));

	take_byte(cursor);
	return text;
}

static struct pd_str take_file(struct pd_cursor *cursor)
{
	return pd_take_bytes(cursor, pd_take_u64(cursor));
}

static void take_system(struct reader *reader, struct pd_str system)
{
	struct pd_cursor *cursor = &reader->cursor;

	for (uint32_t left = pd_take_u32(cursor); left && !cursor->overrun; left--) {
		struct pd_tracepoint *tracepoint =
			pd_tracepoint_parse(system, take_file(cursor), reader->long_size);

		reader->unreadable += !tracepoint;
		/* The caller may hold the one that is there. */
		if (!tracepoint || pd_formats_find(reader->formats, tracepoint->id)) {
			pd_tracepoint_free(tracepoint);
			continue;
		}
		tracepoint->swapped = cursor->swapped;
		pd_map_put(&reader->formats->by_id, tracepoint->id, tracepoint);
	}
}

int pd_formats_parse(struct pd_formats *formats, struct pd_str tracing_data, struct pd_error *err)
{
	struct reader reader = { .formats = formats };
	struct pd_cursor *cursor = &reader.cursor;

	if (!pd_str_skip(&tracing_data, "\027\010Dtracing"))
		return pd_fail(err, "the tracepoint formats lack their magic number");
	*cursor = pd_cursor(tracing_data, false);
	take_text(cursor); /* the version */
	cursor->swapped = take_byte(cursor) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	reader.long_size = take_byte(cursor);
	pd_take_u32(cursor); /* the page size */
	for (int header = 0; header < 2; header++) {
		take_text(cursor);
		take_file(cursor);
	}
	take_system(&reader, PD_STR("ftrace"));
	for (uint32_t left = pd_take_u32(cursor); left && !cursor->overrun; left--)
		take_system(&reader, take_text(cursor));
	if (cursor->overrun)
		return pd_fail(err, "the tracepoint formats are cut short");
	if (reader.unreadable)
		return pd_fail(err, "%zu of the tracepoint formats cannot be read",
			       reader.unreadable);
	return 0;
}

const struct pd_tracepoint *pd_formats_find(const struct pd_formats *formats, uint64_t id)
{
	return pd_map_get(&formats->by_id, id);
}

static void free_tracepoint(void *tracepoint)
{
	pd_tracepoint_free(tracepoint);
}

void pd_formats_release(struct pd_formats *formats)
{
	pd_map_release(&formats->by_id, free_tracepoint);
}

const char *pd_tracepoint_name(const struct pd_tracepoint *tracepoint)
{
	return tracepoint->name;
}

static uint64_t read_number(const char *bytes, size_t size, bool swapped)
{
	switch (size) {
	case 8:
		return pd_load_u64(bytes, swapped);
	case 4:
		return pd_load_u32(bytes, swapped);
	case 2:
		return pd_load_u16(bytes, swapped);
	default:
		return size == 1 ? (unsigned char)*bytes : 0;
	}
}

/* False if the argument lies outside the sample. */
static bool find_value(const struct pd_argument *argument, bool swapped, struct pd_str raw,
		       struct pd_str *value)
{
	size_t start = argument->offset, len = argument->size;

	if (start + len > raw.len)
		return false;
	if (argument->place == PD_PLACE_REST) {
		len = raw.len - start;
	} else if (argument->place != PD_PLACE_FIXED) {
		uint32_t word = read_number(raw.ptr + start, PD_MIN(len, 4), swapped);

		start = (argument->place == PD_PLACE_RELATIVE ? start + len : 0) + (word & 0xffff);
		len = word >> 16;
		if (start + len > raw.len)
			return false;
	}
	*value = (struct pd_str){ raw.ptr + start, len };
	return true;
}

static void add_number(struct pd_buf *out, const struct pd_argument *argument, uint64_t value)
{
	uint64_t mask = UINT64_MAX >> (64 - 8 * argument->width);

	value &= mask;
	if (argument->is_hex) {
		pd_buf_add_text(out, "0x");
		pd_buf_add_hex(out, value);
	} else if (argument->is_signed && value > mask / 2) {
		pd_buf_add_char(out, '-');
		pd_buf_add_u64(out, -value & mask);
	} else {
		pd_buf_add_u64(out, value);
	}
}

static void add_value(struct pd_buf *out, const struct pd_argument *argument, bool swapped,
		      struct pd_str value)
{
	if (argument->is_text) {
		pd_escape(out, (struct pd_str){ value.ptr, strnlen(value.ptr, value.len) });
		return;
	}
	for (size_t at = 0; at + argument->stride <= value.len; at += argument->stride) {
		if (at)
			pd_buf_add_char(out, ',');
		add_number(out, argument, read_number(value.ptr + at, argument->stride, swapped));
	}
}

static void add_meaning(struct pd_buf *out, const struct pd_argument *argument, uint64_t number,
			const struct pd_field_context *context)
{
	size_t start = out->len, value_at;

	pd_buf_add_char(out, '\t');
	pd_buf_add_text(out, argument->name);
	pd_buf_add_text(out, "_name=");
	value_at = out->len;
	if (argument->meaning.kind == PD_MEANS_SYSTEM_CALL)
		pd_buf_add_text(out, pd_system_call_name(context->calls, number) ?: "");
	else if (argument->meaning.kind != PD_MEANS_CODE)
		pd_add_labels(out, &argument->meaning, number,
			      UINT64_MAX >> (64 - 8 * argument->width));
	else if (context->add_frame)
		context->add_frame(out, number, context->kernel);
	if (out->len == value_at)
		out->len = start;
}

void pd_add_tracepoint_fields(struct pd_buf *out, const struct pd_tracepoint *tracepoint,
			      struct pd_str raw, const struct pd_field_context *context)
{
	/* Real arguments seldom share bytes. Crafted ones could each repeat the whole sample. */
	size_t allowance = 4 * raw.len;

	for (size_t i = 0; i < tracepoint->arguments.count; i++) {
		const struct pd_argument *argument = &tracepoint->arguments.items[i];
		struct pd_str value;

		if (!raw.len || !find_value(argument, tracepoint->swapped, raw, &value) ||
		    value.len > allowance)
			continue;
		allowance -= value.len;
		pd_buf_add_text(out, argument->key);
		add_value(out, argument, tracepoint->swapped, value);
		if (argument->meaning.kind)
			add_meaning(out, argument,
				    read_number(value.ptr, value.len, tracepoint->swapped),
				    context);
	}
}
