/* Hash tables. All zeroes is an empty one. To attach values to the dense ids that two of them hand
 * out, use pd_vec_at. */
#ifndef PD_BASE_TABLE_H
#define PD_BASE_TABLE_H

#include "base/alloc.h"
#include "base/str.h"

#define PD_NO_ID UINT32_MAX

uint64_t pd_hash(const void *bytes, size_t len);

/* Numbers byte strings from 0 in the order first seen, and keeps a copy of each. */
struct pd_strings {
	PD_VEC(struct pd_str) keys; /* by id; each ends in a NUL and never moves */
	struct pd_strings_slot *slots;
	size_t mask;
	struct pd_arena arena;
};

/* The id of a key. A new key gets the id that equals keys.count before the call. */
uint32_t pd_strings_add(struct pd_strings *table, struct pd_str key);
/* PD_NO_ID if absent. */
uint32_t pd_strings_find(const struct pd_strings *table, struct pd_str key);
void pd_strings_release(struct pd_strings *table);

/* Numbers byte strings likewise, but keeps only a 128-bit digest of each: for long keys, such as
 * whole stacks, that would cost too much to keep. The hash has a random secret in each run,
 * so no input can be made to collide; by chance, a billion keys do so once in 10^20 runs. */
struct pd_digests {
	struct pd_digests_slot *slots;
	size_t count, mask;
	unsigned char *secret;
};

/* Keys that differ only in their salt get different ids. A new one gets the old count. */
uint32_t pd_digests_add(struct pd_digests *table, struct pd_str key, uint64_t salt);
/* The same in two steps. The first also starts to fetch the key's place in the table, so taking it
 * for several keys before the second hides the wait for memory. */
struct pd_digest {
	uint64_t low, high;
} pd_digests_prepare(struct pd_digests *table, struct pd_str key, uint64_t salt);
uint32_t pd_digests_add_prepared(struct pd_digests *table, struct pd_digest digest);

void pd_digests_release(struct pd_digests *table);

/* Maps any 64-bit key to a non-null pointer that the caller owns. To visit them all, walk
 * slots[0 .. capacity) and pass over null values. */
struct pd_map {
	struct pd_map_slot {
		uint64_t key;
		void *value;
	} * slots;
	size_t count, capacity;
};

static inline size_t pd_map_home(const struct pd_map *map, uint64_t key)
{
	return ((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32) & (map->capacity - 1);
}

/* NULL if absent. */
static inline void *pd_map_get(const struct pd_map *map, uint64_t key)
{
	if (!map->capacity)
		return NULL;
	for (size_t i = pd_map_home(map, key);; i = (i + 1) & (map->capacity - 1))
		if (!map->slots[i].value || map->slots[i].key == key)
			return map->slots[i].value;
}

/* Both return the value that the key had, or NULL. */
void *pd_map_put(struct pd_map *map, uint64_t key, void *value);
void *pd_map_remove(struct pd_map *map, uint64_t key);
/* Calls release, unless it is NULL, on every value. */
void pd_map_release(struct pd_map *map, void (*release)(void *value));

#endif
