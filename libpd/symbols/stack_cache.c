#include "symbols/stack_cache.h"

#include "text/escape.h"

/* Far above what a program needs; they keep an endless stream from taking endless memory. */
enum {
	MAX_STACK_BYTES = 16 << 20,
	USUAL_FRAME_BYTES = 32 << 20,
	/* A large program has more addresses that recur, and each earns room for a few others. */
	BYTES_EARNED_BY_REUSE = 1024,
	MAX_FRAME_BYTES = 256 << 20,
	TABLE_BYTES = 64, /* roughly, for each entry */
};

enum {
	CACHE_LINE = 64,
	PREFETCHED_BYTES = 640
};

static void empty_stacks(struct pd_stack_cache *table)
{
	pd_digests_release(&table->stack_ids);
	table->stacks.count = 0;
	pd_arena_release(&table->stack_arena);
	table->stack_bytes = 0;
}

static void empty_frames(struct pd_stack_cache *table)
{
	for (size_t i = 0; i < table->objects.count; i++)
		pd_map_release(&table->objects.items[i]->frames, NULL);
	pd_splitter_release(&table->splitter);
	pd_strings_release(&table->object_keys);
	pd_strings_release(&table->named_texts);
	pd_arena_release(&table->frame_arena);
	table->objects.count = table->named.count = table->frame_bytes = table->reused_frames = 0;
	table->outdated = false;
}

bool pd_stack_cache_needs_trim(const struct pd_stack_cache *table)
{
	return table->outdated ||
	       table->frame_bytes >
		       PD_MIN(USUAL_FRAME_BYTES + BYTES_EARNED_BY_REUSE * table->reused_frames,
			      (size_t)MAX_FRAME_BYTES) ||
	       table->stack_bytes > MAX_STACK_BYTES;
}

void pd_stack_cache_trim(struct pd_stack_cache *table)
{
	empty_stacks(table);
	if (pd_stack_cache_needs_trim(table))
		empty_frames(table);
}

static void *new_zeroed(struct pd_stack_cache *table, size_t size)
{
	table->frame_bytes += size + TABLE_BYTES;
	return memset(pd_arena_alloc(&table->frame_arena, size), 0, size);
}

static struct pd_str keep(struct pd_stack_cache *table, struct pd_str text)
{
	table->frame_bytes += text.len;
	return (struct pd_str){ pd_arena_copy(&table->frame_arena, text.ptr, text.len), text.len };
}

void pd_stack_cache_set_text(struct pd_stack_cache *table, struct pd_cached_frame *frame,
			     struct pd_str text)
{
	frame->text = keep(table, text);
}

static void *append(char **next, const void *bytes, size_t len)
{
	*next += len;
	return len ? memcpy(*next - len, bytes, len) : NULL;
}

/* All in one block: each pointer that a sample must follow is a miss in the processor's cache. */
void pd_stack_cache_keep_named(struct pd_stack_cache *table, const struct pd_cached_stack *stack,
			       const struct pd_named_stack *named)
{
	size_t head_size = sizeof(*stack) + sizeof(struct pd_cached_frame *);
	size_t reasons_size = named->reason_count * sizeof(struct pd_reason *);
	size_t size = head_size + sizeof(*named) + reasons_size + named->text.len + named->ip.len;
	char *next = pd_arena_alloc(&table->stack_arena, size);
	struct pd_cached_stack *head = append(&next, stack, head_size);
	struct pd_named_stack *copy = append(&next, named, sizeof(*named));

	head->depth = 1;
	head->kept = true;
	copy->reasons = append(&next, named->reasons, reasons_size);
	copy->text.ptr = append(&next, named->text.ptr, named->text.len);
	copy->ip.ptr = append(&next, named->ip.ptr, named->ip.len);
	table->stacks.items[stack->id] = head;
	table->stack_bytes += size;
}

static enum pd_code_kind kind_of(struct pd_str name)
{
	if (pd_str_starts(name, "[bpf:") && pd_str_ends(name, "]"))
		return PD_IN_BPF;
	if (pd_str_is(name, "[kernel]") ||
	    (pd_str_starts(name, "[module:") && pd_str_ends(name, "]")))
		return PD_IN_KERNEL;
	if (pd_str_is(name, "[jit]"))
		return PD_IN_JIT;
	if (pd_str_is(name, "[guest]") || pd_str_is(name, "[hypervisor]"))
		return PD_IN_OTHER_MACHINE;
	return pd_str_starts(name, "[") && !pd_str_is(name, "[vdso]") ? PD_NOWHERE : PD_IN_FILE;
}

static struct pd_cached_object *new_object(struct pd_stack_cache *table, struct pd_str key,
					   const struct pd_raw_frame *raw)
{
	struct pd_cached_object *object = new_zeroed(table, sizeof(*object));
	struct pd_buf *path = &table->scratch;

	object->raw = (struct pd_str){ key.ptr, key.len - 1 };
	object->escaped = (struct pd_str){ key.ptr, raw->object.len };
	object->base = (enum pd_kernel_base)key.ptr[key.len - 1];
	path->len = 0;
	pd_unescape(path, raw->object);
	object->path = pd_arena_copy(&table->frame_arena, path->ptr, path->len);
	/* With an id that cannot be checked, or a path that would be cut, no file is the right one.
	 */
	object->kind =
		pd_build_id_parse(raw->build_id, &object->id) && strlen(object->path) == path->len
			? kind_of(raw->object)
			: PD_NOWHERE;
	if (pd_known_code_parse((struct pd_str){ object->path, path->len }, &object->known))
		object->kind = PD_IN_KNOWN_CODE;
	table->frame_bytes += 2 * key.len;
	return object;
}

static struct pd_cached_object *object_of(struct pd_stack_cache *table,
					  const struct pd_raw_frame *raw, enum pd_kernel_base base)
{
	struct pd_buf *key = &table->scratch;
	uint32_t id;

	key->len = 0;
	pd_buf_add(key, raw->object.ptr,
		   raw->object.len + (raw->build_id.len ? 1 + raw->build_id.len : 0));
	pd_buf_add_char(key, (char)(pd_str_is(raw->object, "[kernel]") ? base : PD_BASE_TEXT));
	id = pd_strings_add(&table->object_keys, pd_buf_str(key));
	if (id == table->objects.count)
		pd_vec_push(&table->objects,
			    new_object(table, table->object_keys.keys.items[id], raw));
	return table->objects.items[id];
}

static struct pd_cached_frame *raw_frame(struct pd_stack_cache *table,
					 struct pd_cached_object *object, uint64_t offset)
{
	struct pd_cached_frame *frame = pd_map_get(&object->frames, offset);

	if (!frame) {
		frame = new_zeroed(table, sizeof(*frame));
		frame->object = object;
		frame->offset = offset;
		pd_map_put(&object->frames, offset, frame);
	}
	return frame;
}

static struct pd_cached_frame *named_frame(struct pd_stack_cache *table, struct pd_str text)
{
	uint32_t id;

	table->scratch.len = 0;
	pd_buf_add_str(&table->scratch, text);
	pd_buf_add_char(&table->scratch, ';');
	id = pd_strings_add(&table->named_texts, pd_buf_str(&table->scratch));
	if (id == table->named.count) {
		pd_vec_push(&table->named, new_zeroed(table, sizeof(struct pd_cached_frame)));
		table->named.items[id]->text = table->named_texts.keys.items[id];
		table->frame_bytes += text.len;
	}
	return table->named.items[id];
}

static struct pd_cached_object *last_object(const struct pd_stack_cache *table)
{
	for (size_t i = table->path.count; i-- > 0;)
		if (table->path.items[i]->object)
			return table->path.items[i]->object;
	return NULL;
}

/* In a large program each step to a frame's text misses the processor's cache. Taking one step for
 * all of a stack's frames at a time lets those waits overlap. */
static void find_waiting_frames(struct pd_stack_cache *table, struct pd_cached_object *object)
{
	size_t first = table->path.count;

	for (size_t i = 0; i < table->waiting.count; i++) {
		pd_vec_push(&table->path, raw_frame(table, object, table->waiting.items[i]));
		__builtin_prefetch(table->path.items[first + i]);
	}
	for (size_t i = first; i < table->path.count; i++) {
		struct pd_cached_frame *frame = table->path.items[i];

		__builtin_prefetch(frame->text.ptr);
		if (frame->uses < 2)
			table->reused_frames += ++frame->uses == 2;
	}
	table->waiting.count = 0;
}

static void take_apart(struct pd_stack_cache *table, struct pd_str stack, enum pd_kernel_base base)
{
	static const struct pd_raw_frame unknown = { .object = { "[unknown]", 9 } };
	struct pd_cached_object *object;
	struct pd_raw_frame raw;
	struct pd_str text;

	table->path.count = pd_splitter_begin(&table->splitter, stack, base);
	object = last_object(table);
	while (pd_splitter_next(&table->splitter, &text)) {
		bool is_raw = pd_raw_frame_parse(text, &raw);

		if (!is_raw || raw.object.len)
			find_waiting_frames(table, object);
		if (!is_raw) {
			pd_vec_push(&table->path, named_frame(table, text));
			continue;
		}
		if (raw.object.len || !object)
			object = object_of(table, raw.object.len ? &raw : &unknown, base);
		if (object->frames.capacity)
			__builtin_prefetch(
				&object->frames.slots[pd_map_home(&object->frames, raw.offset)]);
		pd_vec_push(&table->waiting, raw.offset);
	}
	find_waiting_frames(table, object);
}

static void make_ip_field(struct pd_stack_cache *table, struct pd_cached_frame *leaf)
{
	struct pd_buf *text = &table->scratch;

	text->len = 0;
	pd_buf_add_text(text, "\tip=");
	pd_buf_add_str(text, leaf->object->raw);
	pd_buf_add_char(text, '+');
	pd_buf_add_hex(text, leaf->offset);
	leaf->ip = keep(table, pd_buf_str(text));
}

static struct pd_cached_stack *new_stack(struct pd_stack_cache *table, struct pd_str text,
					 enum pd_kernel_base base)
{
	bool truncated = pd_str_skip(&text, PD_TRUNCATED ";");
	struct pd_cached_stack *stack;
	struct pd_cached_frame *leaf;
	size_t size;

	take_apart(table, text, base);
	size = table->path.count * sizeof(struct pd_cached_frame *);
	stack = pd_arena_alloc(&table->stack_arena, sizeof(*stack) + size);
	*stack = (struct pd_cached_stack){ .depth = (uint32_t)table->path.count,
					   .truncated = truncated };
	memcpy(stack->frames, table->path.items, size);
	table->stack_bytes += size + TABLE_BYTES;
	leaf = stack->frames[stack->depth - 1];
	if (leaf->object && !leaf->ip.len)
		make_ip_field(table, leaf);
	return stack;
}

struct pd_cached_stack *pd_stack_cache_get(struct pd_stack_cache *table, struct pd_str text,
					   enum pd_kernel_base base)
{
	uint32_t id = pd_digests_add(&table->stack_ids, text, base);
	struct pd_cached_stack *stack;

	if (id == table->stacks.count) {
		pd_vec_push(&table->stacks, new_stack(table, text, base));
		table->stacks.items[id]->id = id;
	}
	stack = table->stacks.items[id];
	/* Its text is rarely in the cache, and one wait for all of it beats one for each line. */
	for (size_t at = CACHE_LINE; at < PREFETCHED_BYTES; at += CACHE_LINE)
		__builtin_prefetch((const void *)((uintptr_t)stack + at));
	return stack;
}
