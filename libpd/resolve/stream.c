#include "resolve/stream.h"

#include "base/digits.h"
#include "text/escape.h"
#include "text/frame.h"

enum {
	NUMBER_ROOM = PD_DIGITS_ROOM + 2, /* with a sign or a separator on each side */
	NANOSECONDS = 1000000000
};

static char *put_time(char *out, const struct pd_resolved *sample)
{
	uint32_t fraction = sample->time % NANOSECONDS;

	if (sample->has_time) {
		out = pd_put_decimal(out, sample->time / NANOSECONDS);
		*out++ = '.';
		*out++ = (char)('0' + fraction / PD_EIGHT_DIGITS);
		return pd_put_eight_digits(out, fraction % PD_EIGHT_DIGITS);
	}
	*out++ = '-';
	return out;
}

static char *put_id_column(char *out, int32_t id)
{
	if (id == -1)
		*out++ = '-';
	else
		out = pd_put_decimal(out, (uint32_t)id);
	*out++ = '\t';
	return out;
}

static void add_text_column(struct pd_buf *out, struct pd_str text)
{
	pd_buf_add_char(out, '\t');
	pd_escape(out, text.len ? text : PD_STR("-"));
	pd_buf_add_char(out, '\t');
}

/* From the event to the tid. They are remembered if they are short and the comm is plain. */
static void add_new_columns(struct pd_buf *out, const struct pd_resolved *sample,
			    struct pd_stream_columns *columns)
{
	size_t event_at = out->len, weight_at, task_at;
	bool is_plain;
	char *next;

	add_text_column(out, pd_str(sample->event->name));
	weight_at = out->len;
	pd_buf_add_u64(out, sample->weight);
	task_at = out->len;
	add_text_column(out, sample->comm);
	is_plain = out->len - task_at <= sample->comm.len + 2 || !sample->comm.len;
	next = pd_buf_room(out, 2 * NUMBER_ROOM);
	out->len = put_id_column(put_id_column(next, sample->pid), sample->tid) - out->ptr;

	if (!is_plain || weight_at - event_at > sizeof(columns->event) ||
	    out->len - task_at > sizeof(columns->task))
		return;
	*columns = (struct pd_stream_columns){ .event_name = sample->event->name,
					       .pid = sample->pid,
					       .tid = sample->tid,
					       .comm_len = sample->comm.len,
					       .event_len = weight_at - event_at,
					       .task_len = out->len - task_at };
	memcpy(columns->event, out->ptr + event_at, columns->event_len);
	memcpy(columns->task, out->ptr + task_at, columns->task_len);
}

static bool are_columns_of(const struct pd_stream_columns *columns,
			   const struct pd_resolved *sample)
{
	return columns->tid == sample->tid && columns->pid == sample->pid &&
	       columns->event_name == sample->event->name &&
	       pd_str_equal((struct pd_str){ columns->task + 1, columns->comm_len }, sample->comm);
}

static void add_columns(struct pd_stream *stream, const struct pd_resolved *sample)
{
	size_t slot = ((uint32_t)sample->tid + 7 * sample->event->index) % PD_COUNT(stream->recent);
	struct pd_stream_columns *columns = &stream->recent[slot];
	struct pd_buf *out = &stream->text;
	char *next = put_time(pd_buf_room(out, sizeof(*columns) + 4 * NUMBER_ROOM), sample);

	if (are_columns_of(columns, sample)) {
		memcpy(next, columns->event, sizeof(columns->event));
		next = pd_put_decimal(next + columns->event_len, sample->weight);
		memcpy(next, columns->task, sizeof(columns->task));
		next += columns->task_len;
	} else {
		out->len = next - out->ptr;
		add_new_columns(out, sample, columns);
		next = pd_buf_room(out, NUMBER_ROOM);
	}
	out->len = put_id_column(next, sample->cpu) - out->ptr;
}

static void add_stack(struct pd_buf *out, const struct pd_resolved *sample)
{
	const struct pd_location *leaf = sample->frames, *frame = leaf + sample->depth;

	if (sample->cut)
		pd_buf_add_text(out, PD_TRUNCATED ";");
	while (frame > leaf) {
		const struct pd_image *image = frame[-1].image;
		char *next = pd_buf_room(out, image->label.len + (frame - leaf) * NUMBER_ROOM);

		next = mempcpy(next, image->label.ptr, image->label.len);
		do {
			frame--;
			if (image != &pd_gap_image) {
				*next++ = '+';
				next = pd_put_hex(next, frame->offset);
			}
			*next++ = ';';
		} while (frame > leaf && frame[-1].image == image);
		out->len = next - out->ptr;
	}
	out->len--;
}

void pd_stream_add_sample(struct pd_stream *stream, const struct pd_resolved *sample)
{
	struct pd_buf *out = &stream->text;

	stream->losses.kept++;
	add_columns(stream, sample);
	add_stack(out, sample);
	pd_buf_add_str(out, sample->fields);
	if (sample->cut) {
		pd_buf_add_text(out, "\tcut=");
		pd_buf_add_text(out, pd_cut_name(sample->cut));
	}
	pd_buf_add_char(out, '\n');
}

void pd_stream_add_loss(struct pd_stream *stream, enum pd_loss kind, uint64_t count)
{
	pd_losses_add(&stream->losses, kind, count);
	pd_write_loss(&stream->text, kind, count);
}

void pd_stream_add_record(struct pd_stream *stream, const struct pd_perf_record *record)
{
	uint64_t count;

	if (record->type == PERF_RECORD_THROTTLE)
		pd_stream_add_loss(stream, PD_THROTTLED, 1);
	else if ((record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES) &&
		 pd_perf_parse_lost(record, &count))
		pd_stream_add_loss(
			stream, pd_perf_lost_mappings(record) ? PD_LOST_MAPPINGS : PD_LOST_SAMPLES,
			count);
}
