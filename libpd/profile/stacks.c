#include "profile/stacks.h"

#include <ctype.h>
#include <inttypes.h>

#include "text/escape.h"

/* The salts of spelling_ids. */
enum {
	SPELLS_NAMED_FRAME,
	SPELLS_FOLDED_FRAME,
	SPELLS_OBJECT
};

/* A frame's key holds its three strings, each with a NUL after it, then what tells equal keys with
 * NULs inside the strings apart. The frame's strings point into the table's copy of it. */
struct key_tail {
	uint32_t object_len, function_len, mark, unnamed;
};

static uint32_t end_part(struct pd_buf *key, size_t start)
{
	pd_buf_add_char(key, '\0');
	return (uint32_t)(key->len - 1 - start);
}

static uint32_t add_keyed_frame(struct pd_stacks *table, struct key_tail tail)
{
	size_t source_start = tail.object_len + tail.function_len + 2;
	size_t source_len = end_part(&table->key, source_start);
	uint32_t id;

	pd_buf_add(&table->key, &tail, sizeof(tail));
	id = pd_strings_add(&table->frame_keys, pd_buf_str(&table->key));
	if (id == table->frames.count) {
		const char *key = table->frame_keys.keys.items[id].ptr;

		pd_vec_push(&table->frames,
			    (struct pd_frame){ { key, tail.object_len },
					       { key + tail.object_len + 1, tail.function_len },
					       { key + source_start, source_len },
					       tail.mark,
					       tail.unnamed });
	}
	return id;
}

static uint32_t add_folded_frame(struct pd_stacks *table, struct pd_str text)
{
	struct key_tail tail = { .mark = pd_mark_take(&text) };

	table->key.len = 0;
	end_part(&table->key, 0);
	pd_buf_add_str(&table->key, text);
	tail.function_len = end_part(&table->key, 1);
	return add_keyed_frame(table, tail);
}

static uint32_t add_named_frame(struct pd_stacks *table, struct pd_str text)
{
	struct pd_named_frame named;
	struct key_tail tail = { 0 };

	pd_named_frame_parse(text, &named);
	tail.mark = named.mark;
	table->key.len = 0;
	pd_unescape(&table->key, named.object);
	tail.object_len = end_part(&table->key, 0);
	pd_unescape(&table->key, named.function);
	tail.function_len = end_part(&table->key, tail.object_len + 1);
	pd_unescape(&table->key, named.source);
	return add_keyed_frame(table, tail);
}

static uint32_t add_raw_frame(struct pd_stacks *table, struct pd_str object, uint64_t offset)
{
	struct key_tail tail = { .mark = pd_object_mark(object), .unnamed = true };
	struct pd_buf *key = &table->key;
	bool bracketed = pd_str_starts(object, "[") && pd_str_ends(object, "]");

	if (!bracketed)
		object = pd_str_basename(object);
	key->len = 0;
	pd_unescape(key, object);
	tail.object_len = end_part(key, 0);
	pd_buf_add_char(key, '[');
	pd_unescape(key, bracketed ? (struct pd_str){ object.ptr + 1, object.len - 2 } : object);
	if (table->raw_offsets)
		pd_buf_printf(key, " <%" PRIx64 ">", offset);
	pd_buf_add_char(key, ']');
	tail.function_len = end_part(key, tail.object_len + 1);
	return add_keyed_frame(table, tail);
}

static uint32_t add_spelled_frame(struct pd_stacks *table, struct pd_str text, bool folded)
{
	uint32_t spelling = pd_digests_add(&table->spelling_ids, text,
					   folded ? SPELLS_FOLDED_FRAME : SPELLS_NAMED_FRAME);

	if (spelling == table->frame_by_spelling.count)
		pd_vec_push(&table->frame_by_spelling,
			    folded ? add_folded_frame(table, text) : add_named_frame(table, text));
	return table->frame_by_spelling.items[spelling];
}

static void take_apart_folded(struct pd_stacks *table, struct pd_str stack)
{
	struct pd_str text;

	table->path.count = pd_splitter_begin(&table->splitter, stack, PD_FORMAT_FOLDED);
	while (pd_splitter_next(&table->splitter, &text))
		pd_vec_push(&table->path, add_spelled_frame(table, text, true));
}

/* Unless offsets are kept, all raw frames of an object are one. */
static uint32_t add_object_frame(struct pd_stacks *table, struct pd_str object)
{
	uint32_t spelling = pd_digests_add(&table->spelling_ids, object, SPELLS_OBJECT);

	if (spelling == table->frame_by_spelling.count)
		pd_vec_push(&table->frame_by_spelling, add_raw_frame(table, object, 0));
	return table->frame_by_spelling.items[spelling];
}

static uint32_t last_unnamed_frame(const struct pd_stacks *table)
{
	for (size_t i = table->path.count; i-- > 0;)
		if (table->frames.items[table->path.items[i]].unnamed)
			return table->path.items[i];
	return PD_NO_ID;
}

static void take_apart(struct pd_stacks *table, struct pd_str stack)
{
	struct pd_str text, object = PD_STR("[unknown]");
	struct pd_raw_frame raw;
	uint32_t raw_id;

	/* With offsets kept, a frame's id does not stand for the "+OFFSET" after it. */
	if (table->raw_offsets)
		table->splitter.frame_ends.count = 0;
	table->path.count = pd_splitter_begin(&table->splitter, stack, PD_FORMAT_STREAM);
	raw_id = last_unnamed_frame(table);
	while (stack.len && pd_splitter_next(&table->splitter, &text)) {
		if (!pd_raw_frame_parse(text, &raw)) {
			pd_vec_push(&table->path, add_spelled_frame(table, text, false));
			continue;
		}
		if (raw.object.len)
			object = raw.object;
		if (table->raw_offsets)
			raw_id = add_raw_frame(table, object, raw.offset);
		else if (raw.object.len || raw_id == PD_NO_ID)
			raw_id = add_object_frame(table, object);
		pd_vec_push(&table->path, raw_id);
	}
}

uint32_t pd_stacks_add(struct pd_stacks *table, const struct pd_sample *sample)
{
	bool folded = sample->format == PD_FORMAT_FOLDED;
	uint32_t id = pd_digests_add(&table->stack_ids, sample->stack, folded);
	uint32_t *frames;

	if (id < table->stacks.count)
		return id;
	if (folded)
		take_apart_folded(table, sample->stack);
	else
		take_apart(table, sample->stack);
	frames = pd_arena_alloc(&table->arena, table->path.count * sizeof(*frames));
	if (table->path.count)
		memcpy(frames, table->path.items, table->path.count * sizeof(*frames));
	pd_vec_push(&table->stacks, (struct pd_stack){ frames, (uint32_t)table->path.count });
	return id;
}

uint32_t pd_stacks_add_comm(struct pd_stacks *table, struct pd_str escaped_comm)
{
	struct pd_buf *key = &table->key;

	key->len = 0;
	end_part(key, 0);
	pd_unescape(key, escaped_comm.len ? escaped_comm : PD_STR("-"));
	for (size_t i = 1; i < key->len; i++) {
		if (key->ptr[i] == ';')
			key->ptr[i] = ':';
		else if (isspace((unsigned char)key->ptr[i]))
			key->ptr[i] = '_';
	}
	return add_keyed_frame(table, (struct key_tail){ .function_len = end_part(key, 1) });
}

void pd_stacks_release(struct pd_stacks *table)
{
	free(table->stacks.items);
	free(table->frames.items);
	free(table->frame_by_spelling.items);
	free(table->path.items);
	pd_splitter_release(&table->splitter);
	pd_digests_release(&table->stack_ids);
	pd_digests_release(&table->spelling_ids);
	pd_strings_release(&table->frame_keys);
	pd_arena_release(&table->arena);
	pd_buf_release(&table->key);
	*table = (struct pd_stacks){ 0 };
}

void pd_add_folded_name(struct pd_buf *out, struct pd_str name)
{
	char *to = pd_buf_room(out, name.len);

	for (size_t i = 0; i < name.len; i++) {
		char byte = name.ptr[i];

		to[i] = byte == ';' ? ':' : byte == '\n' || byte == '\r' ? ' ' : byte;
	}
	out->len += name.len;
}
