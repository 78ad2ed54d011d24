#include "cmd/grep/write.h"

#include "text/script/extras.h"
#include "text/script/frame.h"

#define HIDDEN "[hidden]"

/* A raw frame "+OFFSET" leans on the raw frame before it, which may be gone. */
struct raw_objects {
	struct pd_str read, written; /* "PATH@BUILDID" */
};

static void add_stream_frame(struct pd_buf *out, struct pd_str frame, bool kept,
			     struct raw_objects *objects)
{
	struct pd_raw_frame raw;

	if (pd_raw_frame_parse(frame, &raw)) {
		if (raw.object.len)
			objects->read =
				pd_str_between(frame.ptr, memrchr(frame.ptr, '+', frame.len));
		else if (kept && !pd_str_equal(objects->read, objects->written))
			pd_buf_add_str(out, objects->read);
		if (kept)
			objects->written = objects->read;
	}
	if (kept)
		pd_buf_add_str(out, frame);
}

/* What is left of a stack, from `start` on, must not read as none, or as a comment. */
static void mend_stack(struct pd_buf *out, size_t start, enum pd_format format)
{
	struct pd_str stack;

	pd_buf_room(out, 1);
	stack = pd_str_trim(pd_str_between(out->ptr + start, out->ptr + out->len));
	if (!stack.len) {
		out->len = start;
		pd_buf_add_text(out, HIDDEN);
	} else if (format == PD_FORMAT_FOLDED && *stack.ptr == '#') {
		memmove(out->ptr + start + 1, stack.ptr, stack.len);
		out->ptr[start] = '_';
		out->len = start + 1 + stack.len;
	}
}

static void write_line(struct pd_buf *out, const struct pd_sample *sample,
		       const struct shape *shape)
{
	struct pd_str rest = sample->stack, frame;
	struct raw_objects objects = { 0 };
	uint32_t written = 0;
	size_t before = (size_t)(rest.ptr - sample->text.ptr), after = before + rest.len, start;

	pd_buf_add(out, sample->text.ptr, before);
	start = out->len;
	for (uint32_t at = 0; written < shape->kept_count && pd_str_split(&rest, ';', &frame);
	     at++) {
		bool kept = shape->kept[written] == at;

		if (kept && written++)
			pd_buf_add_char(out, ';');
		if (sample->format == PD_FORMAT_STREAM)
			add_stream_frame(out, frame, kept, &objects);
		else if (kept)
			pd_buf_add_str(out, frame);
	}
	mend_stack(out, start, sample->format);
	pd_buf_add(out, sample->text.ptr + after, sample->text.len - after);
}

/* A JIT symbol such as "outer->inlined" makes several frames of one line. */
static uint32_t count_frames(struct pd_str line)
{
	struct pd_script_frame frame;
	struct pd_buf frames = { 0 };
	uint32_t count = 1;

	if (pd_script_is_trailing_line(line) || pd_script_is_listing_line(line) ||
	    !pd_script_frame_parse(line, &frame))
		return 0;
	if (!memmem(frame.symbol.ptr, frame.symbol.len, "->", 2))
		return 1;
	pd_script_frame_add(&frames, &frame, false, &(struct pd_script_style){ 0 });
	for (size_t i = 0; i < frames.len; i++)
		count += frames.ptr[i] == ';';
	pd_buf_release(&frames);
	return count;
}

static bool take_line(struct pd_str *rest, struct pd_str *line)
{
	if (!pd_str_split(rest, '\n', line))
		return false;
	line->len -= pd_str_ends(*line, "\r");
	return true;
}

/* The lines run from the leaf up. One that is no frame, as a source line, goes with the last. */
static void write_script(struct pd_buf *out, const struct pd_sample *sample,
			 const struct shape *shape)
{
	uint32_t unread = shape->depth, unwritten = shape->kept_count;
	struct pd_str rest = sample->text, line = PD_STR("");
	bool all_hidden = shape->kept && !shape->kept_count, kept = true;
	struct pd_script_frame own;
	bool has_chain;

	take_line(&rest, &line);
	has_chain = rest.ptr;
	if (all_hidden && !has_chain && pd_script_frame_find(line, &own))
		line = pd_str_trim(pd_str_between(line.ptr, own.address.ptr));
	pd_buf_add_str(out, line);
	while (take_line(&rest, &line)) {
		uint32_t frames = shape->kept ? count_frames(line) : 0;

		unread -= PD_MIN(frames, unread);
		if (frames)
			kept = false;
		for (; frames && unwritten && shape->kept[unwritten - 1] >= unread; unwritten--)
			kept = true;
		if (kept) {
			pd_buf_add_char(out, '\n');
			pd_buf_add_str(out, line);
		}
	}
	if (all_hidden)
		pd_buf_add_text(out, "\n\t               0 " HIDDEN " ([unknown])");
	if (has_chain || all_hidden || !sample->stack.len)
		pd_buf_add_char(out, '\n');
}

void write_sample(struct pd_buf *out, const struct pd_sample *sample, const struct shape *shape)
{
	if (sample->format == PD_FORMAT_SCRIPT)
		write_script(out, sample, shape);
	else if (shape->kept)
		write_line(out, sample, shape);
	else
		pd_buf_add_str(out, sample->text);
	pd_buf_add_char(out, '\n');
}
