#include "resolve/repeats.h"

enum {
	MAX_BYTES = 8 << 20,
	TABLE_BYTES = 48 /* roughly, for each key */
};

struct pd_repeat *pd_repeats_find(struct pd_repeats *repeats, struct pd_str chain, uint64_t salt)
{
	if (repeats->bytes + TABLE_BYTES * repeats->all.count > MAX_BYTES)
		pd_repeats_release(repeats);
	return pd_vec_at(&repeats->all, pd_digests_add(&repeats->keys, chain, salt));
}

void pd_repeats_keep(struct pd_repeats *repeats, struct pd_repeat *repeat,
		     const pd_locations *frames)
{
	size_t size = frames->count * sizeof(*frames->items);

	repeat->frames = memcpy(pd_arena_alloc(&repeats->arena, size), frames->items, size);
	repeat->depth = frames->count;
	repeats->bytes += size;
}

void pd_repeats_release(struct pd_repeats *repeats)
{
	pd_digests_release(&repeats->keys);
	free(repeats->all.items);
	pd_arena_release(&repeats->arena);
	*repeats = (struct pd_repeats){ .forgotten = repeats->forgotten + repeats->all.count };
}
