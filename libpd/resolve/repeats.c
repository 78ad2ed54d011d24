#include "resolve/repeats.h"

enum {
	MAX_BYTES = 8 << 20,
	TABLE_BYTES = 40 /* roughly, for each key */
};

struct pd_repeat **pd_repeats_find(struct pd_repeats *repeats, struct pd_str chain, uint64_t salt)
{
	if (repeats->bytes + TABLE_BYTES * repeats->all.count > MAX_BYTES)
		pd_repeats_release(repeats);
	return pd_vec_at(&repeats->all, pd_digests_add(&repeats->keys, chain, salt));
}

struct pd_repeat *pd_repeats_add(struct pd_repeats *repeats, const pd_locations *frames)
{
	size_t size = frames->count * sizeof(*frames->items);
	struct pd_repeat *repeat = pd_arena_alloc(&repeats->arena, sizeof(*repeat) + size);

	*repeat = (struct pd_repeat){ .id = ++repeats->last_id, .depth = frames->count };
	memcpy(repeat->frames, frames->items, size);
	repeats->bytes += sizeof(*repeat) + size;
	return repeat;
}

void pd_repeats_release(struct pd_repeats *repeats)
{
	pd_digests_release(&repeats->keys);
	free(repeats->all.items);
	pd_arena_release(&repeats->arena);
	*repeats = (struct pd_repeats){ .last_id = repeats->last_id };
}
