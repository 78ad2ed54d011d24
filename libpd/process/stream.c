#include "process/stream.h"

#include <endian.h>

#include "text/escape.h"
#include "text/frame.h"

enum {
	LONGEST_OFFSET = sizeof("+ffffffffffffffff;"),
	NANOSECONDS = 1000000000
};

static void add_metadata(struct pd_buf *out, const char *key, const char *value)
{
	if (!value || !*value)
		return;
	pd_buf_printf(out, "#%s ", key);
	pd_escape(out, pd_str(value));
	pd_buf_add_char(out, '\n');
}

void pd_stream_begin(struct pd_stream *stream, const struct pd_stream_header *header)
{
	add_metadata(&stream->text, "pd", "1");
	add_metadata(&stream->text, "host", header->host);
	add_metadata(&stream->text, "arch", header->arch);
	add_metadata(&stream->text, "kernel", header->kernel);
	add_metadata(&stream->text, "command", header->command);
}

void pd_stream_add_event(struct pd_stream *stream, const char *name, const char *unit)
{
	pd_buf_add_text(&stream->text, "#event ");
	pd_escape(&stream->text, pd_str(name));
	pd_buf_printf(&stream->text, " %s\n", unit);
}

static void add_time_column(struct pd_buf *out, const struct pd_resolved *sample)
{
	size_t point;

	if (!sample->has_time) {
		pd_buf_add_text(out, "-\t");
		return;
	}
	pd_buf_add_u64(out, sample->time / NANOSECONDS);
	/* A leading 1 keeps the zeroes, and then makes way for the point. */
	point = out->len;
	pd_buf_add_u64(out, NANOSECONDS + sample->time % NANOSECONDS);
	out->ptr[point] = '.';
	pd_buf_add_char(out, '\t');
}

static void add_text_column(struct pd_buf *out, struct pd_str text)
{
	if (text.len)
		pd_escape(out, text);
	else
		pd_buf_add_char(out, '-');
	pd_buf_add_char(out, '\t');
}

static void add_id_column(struct pd_buf *out, int32_t id)
{
	if (id == -1)
		pd_buf_add_char(out, '-');
	else
		pd_buf_add_u64(out, (uint32_t)id);
	pd_buf_add_char(out, '\t');
}

/* Each byte of the result is a digit of the number, the first in memory the most significant. */
static inline uint64_t eight_hex_digits(uint32_t number)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t digits = number;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 15 * ones;
	digits += '0' * ones + ((digits + 6 * ones) >> 4 & ones) * ('a' - '0' - 10);
	return htobe64(digits);
}

/* Offsets are most of a stream, so they get this in place of pd_buf_add_hex: it has no branch that
 * depends on the length. It may write up to 16 bytes. */
static inline char *put_hex(char *out, uint64_t number)
{
	int unused_bits = __builtin_clzll(number | 1) & ~3;
	uint64_t digits = eight_hex_digits(number << unused_bits >> 32);

	memcpy(out, &digits, sizeof(digits));
	if (unused_bits < 32) {
		digits = eight_hex_digits(number << unused_bits);
		memcpy(out + sizeof(digits), &digits, sizeof(digits));
	}
	return out + 16 - unused_bits / 4;
}

static void add_stack(struct pd_buf *out, const struct pd_resolved *sample)
{
	const struct pd_image *image = NULL;
	char *next;

	if (sample->cut)
		pd_buf_add_text(out, PD_TRUNCATED ";");
	next = out->ptr + out->len;
	for (size_t left = sample->depth; left; left--) {
		const struct pd_location *frame = &sample->frames[left - 1];

		if (frame->image != image) {
			image = frame->image;
			out->len = next - out->ptr;
			next = pd_buf_room(out, image->label.len + left * LONGEST_OFFSET);
			next = mempcpy(next, image->label.ptr, image->label.len);
		}
		*next++ = '+';
		next = put_hex(next, frame->offset);
		*next++ = ';';
	}
	out->len = next - 1 - out->ptr;
}

void pd_stream_add_sample(struct pd_stream *stream, const struct pd_resolved *sample)
{
	struct pd_buf *out = &stream->text;

	add_time_column(out, sample);
	add_text_column(out, pd_str(sample->event->name));
	pd_buf_add_u64(out, sample->weight);
	pd_buf_add_char(out, '\t');
	add_text_column(out, sample->comm);
	add_id_column(out, sample->pid);
	add_id_column(out, sample->tid);
	add_id_column(out, sample->cpu);
	add_stack(out, sample);
	pd_buf_add_str(out, sample->fields);
	if (sample->cut) {
		pd_buf_add_text(out, "\tcut=");
		pd_buf_add_text(out, sample->cut);
	}
	pd_buf_add_char(out, '\n');
}

void pd_stream_add_lost(struct pd_stream *stream, uint64_t count)
{
	if (!count)
		return;
	stream->lost += PD_MIN(count, UINT64_MAX - stream->lost);
	pd_buf_add_text(&stream->text, "#lost ");
	pd_buf_add_u64(&stream->text, count);
	pd_buf_add_char(&stream->text, '\n');
}

void pd_stream_add_record(struct pd_stream *stream, const struct pd_perf_record *record)
{
	uint64_t count;

	if (record->type == PERF_RECORD_THROTTLE) {
		stream->throttled++;
		pd_buf_add_text(&stream->text, "#throttled 1\n");
	} else if ((record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES) &&
		   pd_perf_parse_lost(record, &count)) {
		pd_stream_add_lost(stream, count);
	}
}

void pd_stream_end(struct pd_stream *stream)
{
	pd_buf_add_text(&stream->text, "#end\n");
}
