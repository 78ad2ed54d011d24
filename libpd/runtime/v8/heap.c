#include "runtime/v8/heap.h"

#include "base/table.h"

enum {
	MAP_TYPE = 12,
	ARRAY_LENGTH = 8,
	ARRAY_DATA = 16,
	MAX_ARRAY = 512 << 10,
};

uint64_t pd_v8_key(const struct pd_v8_heap *heap, enum pd_v8_memo kind, uint64_t a, uint64_t b)
{
	uint64_t parts[] = { (uint64_t)heap->capture->sample->tid << 8 | kind, a, b };

	return pd_hash(parts, sizeof(parts));
}

static bool try_word(const struct pd_v8_heap *heap, uint64_t address, uint64_t *word)
{
	return pd_capture_try(heap->capture, address, word, sizeof(*word));
}

/* The maps of V8's own kinds of object never move, and nor does the map that all maps have. */
int pd_v8_map_type(const struct pd_v8_heap *heap, uint64_t map)
{
	uint64_t key = pd_v8_key(heap, PD_V8_MEMO_TYPE, map, 0), meta, its_map, word;
	struct pd_str known;
	int type;

	if (!pd_v8_is_pointer(map))
		return -1;
	known = pd_capture_recall(heap->capture, key);
	if (known.len == sizeof(type))
		return (int)pd_load_u32(known.ptr, false);
	if (!try_word(heap, map - 1, &meta) || !try_word(heap, map - 1 + MAP_TYPE, &word) ||
	    !pd_v8_is_pointer(meta) || !try_word(heap, meta - 1, &its_map) || its_map != meta)
		return -1;
	type = (uint16_t)word;
	if (type <= heap->layout->type.shared ||
	    (type >= heap->layout->type.function && type <= heap->layout->type.last_function))
		pd_capture_remember(heap->capture, key, PD_BYTES(type));
	return type;
}

int pd_v8_type(const struct pd_v8_heap *heap, uint64_t *object)
{
	uint64_t map;

	if (!pd_v8_is_pointer(*object) || !try_word(heap, *object - 1, &map))
		return -1;
	if (pd_v8_is_pointer(map + 1)) {
		*object = map + 1;
		if (!try_word(heap, map, &map))
			return -1;
	}
	return pd_v8_map_type(heap, map);
}

struct pd_str pd_v8_bytes(const struct pd_v8_heap *heap, uint64_t array)
{
	uint32_t len = pd_v8_integer(pd_v8_field(heap, array, ARRAY_LENGTH));
	char *bytes = len && len <= MAX_ARRAY ? pd_capture_alloc(heap->capture, len) : NULL;

	if (!bytes)
		return PD_STR("");
	pd_capture_queue(heap->capture, array - 1 + ARRAY_DATA, bytes, len);
	return pd_capture_flush(heap->capture) ? (struct pd_str){ bytes, len } : PD_STR("");
}
