#include "profile/stacks.h"

#include <ctype.h>
#include <inttypes.h>

#include "text/escape.h"

enum {
	BYTES_PER_STACK = 96,
	BYTES_PER_FRAME = 384
};

/* The frame's strings are copied, and unescaped unless it is folded. Its key holds each of the
 * three with a NUL after it, then their lengths and the rest, and the table's copy of the key holds
 * the strings for good. */
static uint32_t add_frame(struct pd_stacks *table, struct pd_frame frame)
{
	struct pd_str *const parts[] = { &frame.object, &frame.function, &frame.source };
	uint32_t tail[] = { 0, 0, 0, frame.mark << 2 | frame.raw << 1 | frame.folded }, id;
	struct pd_buf *key = &table->key;
	const char *kept;

	key->len = 0;
	for (size_t i = 0; i < PD_COUNT(parts); i++) {
		size_t start = key->len;

		(frame.folded ? pd_buf_add_str : pd_unescape)(key, *parts[i]);
		tail[i] = (uint32_t)(key->len - start);
		pd_buf_add_char(key, '\0');
	}
	pd_buf_add(key, tail, sizeof(tail));
	id = pd_strings_add(&table->frame_keys, pd_buf_str(key));
	if (id < table->frames.count)
		return id;
	kept = table->frame_keys.keys.items[id].ptr;
	for (size_t i = 0; i < PD_COUNT(parts); kept += tail[i++] + 1)
		*parts[i] = (struct pd_str){ kept, tail[i] };
	pd_vec_push(&table->frames, frame);
	table->frame_bytes += BYTES_PER_FRAME + 2 * key->len;
	return id;
}

static uint32_t add_raw_frame(struct pd_stacks *table, struct pd_str object, uint64_t offset)
{
	bool bracketed = pd_str_starts(object, "[") && pd_str_ends(object, "]");
	struct pd_frame frame = { bracketed ? object : pd_str_basename(object),
				  .mark = pd_object_mark(object), .raw = true };
	struct pd_buf name = { 0 };
	uint32_t id;

	pd_buf_add_char(&name, '[');
	pd_buf_add(&name, frame.object.ptr + bracketed, frame.object.len - 2 * bracketed);
	if (table->raw_offsets)
		pd_buf_printf(&name, " <%" PRIx64 ">", offset);
	pd_buf_add_char(&name, ']');
	frame.function = pd_buf_str(&name);
	id = add_frame(table, frame);
	pd_buf_release(&name);
	return id;
}

static struct pd_spelling spell(struct pd_stacks *table, struct pd_str text,
				enum pd_spelling_kind kind)
{
	return (struct pd_spelling){ text, pd_digests_prepare(&table->spelling_ids, text, kind),
				     kind };
}

/* The frame for a text, which for a raw frame is its object; PD_NO_ID if it is left out. Each text
 * is parsed once. */
static uint32_t add_spelling(struct pd_stacks *table, struct pd_spelling spelling)
{
	uint32_t id = pd_digests_add_prepared(&table->spelling_ids, spelling.digest);
	bool folded = spelling.kind == PD_FOLDED_TEXT;
	struct pd_named_frame named;

	if (id < table->frame_by_spelling.count)
		return table->frame_by_spelling.items[id];
	(folded ? pd_folded_frame_parse : pd_named_frame_parse)(spelling.text, &named);
	if (spelling.kind == PD_RAW_TEXT)
		id = add_raw_frame(table, spelling.text, 0);
	else if (table->no_inline && named.mark == PD_MARK_INLINED)
		id = PD_NO_ID;
	else
		id = add_frame(table, (struct pd_frame){ named.object, named.function, named.source,
							 named.mark, .folded = folded });
	pd_vec_push(&table->frame_by_spelling, id);
	return id;
}

static void resolve(struct pd_stacks *table)
{
	for (size_t i = 0; i < table->unresolved.count; i++)
		pd_vec_push(&table->path, add_spelling(table, table->unresolved.items[i]));
	table->unresolved.count = 0;
}

static uint32_t last_raw_frame(const struct pd_stacks *table)
{
	for (size_t i = table->path.count; i-- > 0;)
		if (table->path.items[i] != PD_NO_ID &&
		    table->frames.items[table->path.items[i]].raw)
			return table->path.items[i];
	return PD_NO_ID;
}

/* Fills table->path. Unless offsets are kept, all raw frames of an object are one. */
static void take_apart(struct pd_stacks *table, struct pd_str stack, bool folded)
{
	struct pd_str text, object = PD_STR("[unknown]");
	struct pd_raw_frame raw;
	uint32_t raw_id = PD_NO_ID;

	/* A "+OFFSET" needs the object of a frame before it, so with offsets none is skipped. */
	if (table->raw_offsets && !folded)
		table->splitter.frame_ends.count = 0;
	table->path.count = pd_splitter_begin(&table->splitter, stack, folded);
	while ((stack.len || folded) && pd_splitter_next(&table->splitter, &text)) {
		if (folded || !pd_raw_frame_parse(text, &raw)) {
			pd_vec_push(&table->unresolved,
				    spell(table, text, folded ? PD_FOLDED_TEXT : PD_NAMED_TEXT));
			continue;
		}
		resolve(table);
		if (raw.object.len)
			object = raw.object;
		else if (raw_id == PD_NO_ID)
			raw_id = last_raw_frame(table);
		if (table->raw_offsets)
			raw_id = add_raw_frame(table, object, raw.offset);
		else if (raw.object.len || raw_id == PD_NO_ID)
			raw_id = add_spelling(table, spell(table, object, PD_RAW_TEXT));
		pd_vec_push(&table->path, raw_id);
	}
	resolve(table);
}

static uint32_t add_command_frame(struct pd_stacks *table, struct pd_str comm)
{
	struct pd_buf name = { 0 };
	uint32_t id;

	pd_unescape(&name, comm.len ? comm : PD_STR("-"));
	for (char *at = name.ptr; at < name.ptr + name.len; at++)
		*at = *at == ';' ? ':' : isspace((unsigned char)*at) ? '_' : *at;
	id = add_frame(table, (struct pd_frame){ .function = pd_buf_str(&name), .folded = true });
	pd_buf_release(&name);
	return id;
}

uint32_t pd_stacks_add(struct pd_stacks *table, const struct pd_sample *sample, bool with_command)
{
	bool folded = sample->format == PD_FORMAT_FOLDED, rooted = with_command && !folded;
	uint64_t salt = rooted ? 2 + pd_strings_add(&table->commands, sample->comm) : folded;
	uint32_t id = (uint32_t)table->stacks.count, depth = 0, *frames;

	/* Folded text comes sorted, and while it does, every stack is new and none need be hashed.
	 */
	if (folded && id == table->unhashed &&
	    pd_str_compare(sample->stack, pd_buf_str(&table->splitter.text)) > 0)
		table->unhashed++;
	else
		id = table->unhashed + pd_digests_add(&table->stack_ids, sample->stack, salt);
	if (id < table->stacks.count)
		return id;
	take_apart(table, sample->stack, folded);
	frames = pd_arena_alloc(&table->arena, (table->path.count + rooted) * sizeof(*frames));
	if (rooted)
		frames[depth++] = add_command_frame(table, sample->comm);
	for (size_t i = 0; i < table->path.count; i++)
		if (table->path.items[i] != PD_NO_ID)
			frames[depth++] = table->path.items[i];
	if (table->path.count && depth == rooted)
		frames[depth++] =
			add_spelling(table, spell(table, PD_STR("[unknown]"), PD_NAMED_TEXT));
	pd_vec_push(&table->stacks, (struct pd_stack){ frames, depth });
	table->stack_bytes += BYTES_PER_STACK + depth * sizeof(*frames);
	return id;
}

bool pd_stacks_forget(struct pd_stacks *table)
{
	if (table->frame_bytes > PD_MAX_KEPT_FRAME_BYTES) {
		pd_stacks_release(table);
		return true;
	}
	pd_digests_release(&table->stack_ids);
	pd_strings_release(&table->commands);
	pd_arena_release(&table->arena);
	table->stacks.count = table->stack_bytes = table->unhashed = 0;
	return false;
}

void pd_stacks_release(struct pd_stacks *table)
{
	pd_digests_release(&table->spelling_ids);
	free(table->frame_by_spelling.items);
	free(table->unresolved.items);
	free(table->stacks.items);
	free(table->frames.items);
	free(table->path.items);
	pd_splitter_release(&table->splitter);
	pd_digests_release(&table->stack_ids);
	pd_strings_release(&table->commands);
	pd_strings_release(&table->frame_keys);
	pd_arena_release(&table->arena);
	pd_buf_release(&table->key);
	*table = (struct pd_stacks){ .raw_offsets = table->raw_offsets,
				     .no_inline = table->no_inline };
}

bool pd_frame_has_name(const struct pd_frame *frame)
{
	return !pd_str_starts(frame->function, "[") || !pd_str_ends(frame->function, "]");
}

bool pd_frame_is_missing(const struct pd_frame *frame)
{
	return !frame->object.len &&
	       (pd_str_is(frame->function, PD_TRUNCATED) || pd_str_is(frame->function, PD_GAP));
}

void pd_add_frame_text(struct pd_buf *out, const struct pd_frame *frame, bool with_object)
{
	if (with_object && frame->object.len) {
		pd_buf_add_str(out, frame->object);
		pd_buf_add_char(out, '`');
	}
	pd_buf_add_str(out, frame->function);
	if (frame->source.len)
		pd_buf_add_char(out, '`');
	pd_buf_add_str(out, frame->source);
}

struct pd_str pd_frame_file(const struct pd_frame *frame, uint64_t *line)
{
	struct pd_str file = frame->source;

	if (!pd_source_take_line(&file, line))
		*line = 0;
	return file;
}
