/* A name is its number, its length and its object as the stream spells it. A stack is its cut, the
 * number of its frames, the length of its fields, the frames from the leaf, and the fields. A frame
 * is 64 bits, an address or for a name the offset, and then one of these tags. */
#include "resolve/notes.h"

#include "text/escape.h"

enum tag {
	EXACT_ADDRESS,
	RETURN_ADDRESS,
	GAP, /* a name's tag is this plus its number */
};

enum {
	FRAME_BYTES = 12,
	MAX_FIELD_BYTES = 16 << 10,
	MAX_FRAMES = (PD_LONGEST_NOTE - MAX_FIELD_BYTES) / FRAME_BYTES - 2,
};

static void write_name(struct pd_note_writer *writer, const struct pd_image *image,
		       struct pd_sample_id origin, struct pd_buf *out)
{
	size_t start = pd_note_begin(out, PD_NOTE_NAME, origin.pid, origin.tid);

	writer->numbers.items[image->index] = ++writer->count;
	pd_compose_u32(out, writer->count);
	pd_compose_u32(out, image->name.len);
	pd_buf_add_str(out, image->name);
	pd_compose_padding(out, start);
	pd_compose_end_with(out, start, origin);
}

static void write_frame(const struct pd_note_writer *writer, const struct pd_location *frame,
			struct pd_buf *out)
{
	bool is_known = frame->image->kind == PD_IMAGE_KNOWN;

	pd_compose_u64(out, is_known ? frame->offset : frame->address);
	if (is_known)
		pd_compose_u32(out, GAP + writer->numbers.items[frame->image->index]);
	else if (frame->image == &pd_gap_image)
		pd_compose_u32(out, GAP);
	else /* mappings are whole pages */
		pd_compose_u32(out, (frame->address - frame->offset) % 2 ? RETURN_ADDRESS
									 : EXACT_ADDRESS);
}

void pd_notes_write(struct pd_note_writer *writer, const struct pd_resolved *sample, uint64_t id,
		    struct pd_buf *out)
{
	struct pd_sample_id origin = { sample->pid, sample->tid, sample->time,
				       PD_MAX(sample->cpu, 0), .id = id };
	const struct pd_location *frames = sample->frames + sample->kernel_depth;
	size_t all = sample->depth - sample->kernel_depth, count = PD_MIN(all, MAX_FRAMES), start;
	size_t fields = sample->noted_fields_len <= MAX_FIELD_BYTES ? sample->noted_fields_len : 0;
	bool is_needed = sample->noted_fields_len;

	for (size_t i = 0; i < count; i++) {
		if (frames[i].image->kind != PD_IMAGE_KNOWN)
			continue;
		is_needed = true;
		if (!*pd_vec_at(&writer->numbers, frames[i].image->index))
			write_name(writer, frames[i].image, origin, out);
	}
	if (!is_needed)
		return;
	start = pd_note_begin(out, PD_NOTE_STACK, origin.pid, origin.tid);
	pd_compose_u32(out, count < all ? PD_CUT_CHAIN_LIMIT : sample->cut);
	pd_compose_u32(out, count);
	pd_compose_u32(out, fields);
	for (size_t i = 0; i < count; i++)
		write_frame(writer, &frames[i], out);
	pd_buf_add(out, sample->fields.ptr + sample->fields.len - fields, fields);
	pd_compose_padding(out, start);
	pd_compose_end_with(out, start, origin);
}

void pd_notes_take_name(struct pd_machine *machine, struct pd_cursor body)
{
	uint32_t number = pd_take_u32(&body);
	struct pd_str text = pd_take_bytes(&body, pd_take_u32(&body));
	struct pd_buf plain = { 0 };
	struct pd_known_code code;

	pd_unescape(&plain, text);
	if (pd_known_code_parse(pd_buf_str(&plain), &code))
		pd_map_put(&machine->noted, number, pd_images_get_known(&machine->images, &code));
	pd_buf_release(&plain);
}

static struct pd_location read_frame(struct pd_stack_builder *builder, struct pd_cursor *body)
{
	uint64_t value = pd_take_u64(body);
	uint32_t tag = pd_take_u32(body);
	const struct pd_image *image;

	if (tag < GAP)
		return pd_stack_locate(builder, value, value - (tag == RETURN_ADDRESS));
	image = tag == GAP ? &pd_gap_image : pd_map_get(&builder->machine->noted, tag - GAP);
	return (struct pd_location){ 0, value, image ?: builder->machine->unknown };
}

static bool are_fields(struct pd_str text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.ptr[i] != '\t' && (!i || (unsigned char)text.ptr[i] < ' '))
			return false;
	return true;
}

struct pd_str pd_notes_take_stack(struct pd_stack_builder *builder, struct pd_cursor body,
				  struct pd_resolved *sample)
{
	uint32_t cut = pd_take_u32(&body), count = pd_take_u32(&body), len = pd_take_u32(&body);
	struct pd_str fields;

	if (!(count + sample->kernel_depth) || cut >= PD_CUT_COUNT ||
	    (uint64_t)count * FRAME_BYTES + len > pd_cursor_left(&body))
		return PD_STR("");
	builder->frames.count = sample->kernel_depth;
	while (count--)
		pd_vec_push(&builder->frames, read_frame(builder, &body));
	sample->cut = cut;
	fields = pd_take_bytes(&body, len);
	return are_fields(fields) ? fields : PD_STR("");
}
