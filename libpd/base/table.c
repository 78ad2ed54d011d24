#include "base/table.h"

#include <sys/auxv.h>

/* Where the shared library has it, this header makes the same calls use the widest vectors. */
#if defined(__x86_64__) && !defined(PD_STATIC) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

enum {
	FIRST_CAPACITY = 16,
	SECRET_SIZE = 192
};

/* Slots hold an id plus one, so that a zeroed slot is free. */
struct pd_strings_slot {
	uint32_t hash, number;
};

struct pd_digests_slot {
	uint64_t low, high;
	uint32_t number;
} __attribute__((packed, aligned(4)));

uint64_t pd_hash(const void *bytes, size_t len)
{
	return XXH3_64bits(bytes, len);
}

static struct pd_strings_slot *strings_slot(const struct pd_strings *table, struct pd_str key,
					    uint32_t hash)
{
	for (size_t i = hash & table->mask;; i = (i + 1) & table->mask) {
		struct pd_strings_slot *slot = &table->slots[i];

		if (!slot->number ||
		    (slot->hash == hash && pd_str_equal(table->keys.items[slot->number - 1], key)))
			return slot;
	}
}

static void strings_grow(struct pd_strings *table)
{
	size_t old_capacity = table->slots ? table->mask + 1 : 0;
	size_t mask = (old_capacity ? old_capacity * 2 : FIRST_CAPACITY) - 1;
	struct pd_strings_slot *slots = pd_alloc(mask + 1, sizeof(*slots));

	for (size_t from = 0; from < old_capacity; from++) {
		size_t to = table->slots[from].hash & mask;

		if (!table->slots[from].number)
			continue;
		while (slots[to].number)
			to = (to + 1) & mask;
		slots[to] = table->slots[from];
	}
	free(table->slots);
	table->slots = slots;
	table->mask = mask;
}

uint32_t pd_strings_add(struct pd_strings *table, struct pd_str key)
{
	uint32_t hash = (uint32_t)XXH3_64bits(key.ptr, key.len);
	struct pd_strings_slot *slot;

	if (table->keys.count * 2 >= table->mask)
		strings_grow(table);
	slot = strings_slot(table, key, hash);
	if (!slot->number) {
		key.ptr = pd_arena_copy(&table->arena, key.ptr, key.len);
		pd_vec_push(&table->keys, key);
		*slot = (struct pd_strings_slot){ hash, (uint32_t)table->keys.count };
	}
	return slot->number - 1;
}

uint32_t pd_strings_find(const struct pd_strings *table, struct pd_str key)
{
	if (!table->slots)
		return PD_NO_ID;
	return strings_slot(table, key, (uint32_t)pd_hash(key.ptr, key.len))->number - 1;
}

void pd_strings_release(struct pd_strings *table)
{
	free(table->keys.items);
	free(table->slots);
	pd_arena_release(&table->arena);
	*table = (struct pd_strings){ 0 };
}

static struct pd_digests_slot *digests_slot(const struct pd_digests *table, uint64_t low,
					    uint64_t high)
{
	for (size_t i = low & table->mask;; i = (i + 1) & table->mask) {
		struct pd_digests_slot *slot = &table->slots[i];

		if (!slot->number || (slot->low == low && slot->high == high))
			return slot;
	}
}

static void digests_grow(struct pd_digests *table)
{
	struct pd_digests_slot *old = table->slots;
	size_t old_capacity = old ? table->mask + 1 : 0;

	table->mask = (old ? old_capacity * 2 : FIRST_CAPACITY) - 1;
	table->slots = pd_alloc(table->mask + 1, sizeof(*old));
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].number)
			*digests_slot(table, old[i].low, old[i].high) = old[i];
	free(old);
}

/* From the 16 random bytes that the kernel gives every process. */
static unsigned char *make_secret(void)
{
	uint64_t *secret = pd_alloc(1, SECRET_SIZE);

	for (size_t i = 0; i < SECRET_SIZE / sizeof(*secret); i++)
		secret[i] = XXH3_64bits_withSeed((const void *)getauxval(AT_RANDOM), 16, i);
	return (unsigned char *)secret;
}

struct pd_digest pd_digests_prepare(struct pd_digests *table, struct pd_str key, uint64_t salt)
{
	XXH128_hash_t hash;

	if (!table->secret) {
		table->secret = make_secret();
		digests_grow(table);
	}
	hash = XXH3_128bits_withSecret(key.ptr, key.len, table->secret, SECRET_SIZE);
	hash.low64 += salt * 0x9e3779b97f4a7c15;
	__builtin_prefetch(&table->slots[hash.low64 & table->mask]);
	__builtin_prefetch(&table->slots[hash.low64 & table->mask].number);
	return (struct pd_digest){ hash.low64, hash.high64 };
}

uint32_t pd_digests_add_prepared(struct pd_digests *table, struct pd_digest digest)
{
	struct pd_digests_slot *slot;

	if (table->count * 4 >= table->mask * 3)
		digests_grow(table);
	slot = digests_slot(table, digest.low, digest.high);
	if (!slot->number)
		*slot = (struct pd_digests_slot){ digest.low, digest.high,
						  (uint32_t)++table->count };
	return slot->number - 1;
}

uint32_t pd_digests_add(struct pd_digests *table, struct pd_str key, uint64_t salt)
{
	return pd_digests_add_prepared(table, pd_digests_prepare(table, key, salt));
}

void pd_digests_release(struct pd_digests *table)
{
	free(table->slots);
	free(table->secret);
	*table = (struct pd_digests){ 0 };
}

static struct pd_map_slot *map_slot(const struct pd_map *map, uint64_t key)
{
	size_t i = pd_map_home(map, key);

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & (map->capacity - 1);
	return &map->slots[i];
}

static void map_grow(struct pd_map *map)
{
	struct pd_map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	map->slots = pd_alloc(map->capacity, sizeof(*map->slots));
	pd_prefer_huge_pages(map->slots, map->capacity * sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*map_slot(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void *pd_map_put(struct pd_map *map, uint64_t key, void *value)
{
	struct pd_map_slot *slot;
	void *previous;

	if (map->count * 2 >= map->capacity)
		map_grow(map);
	slot = map_slot(map, key);
	previous = slot->value;
	map->count += !previous;
	*slot = (struct pd_map_slot){ key, value };
	return previous;
}

void *pd_map_remove(struct pd_map *map, uint64_t key)
{
	void *previous = pd_map_get(map, key);
	size_t mask = map->capacity - 1, hole;

	if (!previous)
		return NULL;
	/* Pull later entries of the run back over the hole, so that no tombstones pile up. */
	hole = (size_t)(map_slot(map, key) - map->slots);
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - pd_map_home(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return previous;
}

void pd_map_release(struct pd_map *map, void (*release)(void *value))
{
	for (size_t i = 0; release && i < map->capacity; i++)
		if (map->slots[i].value)
			release(map->slots[i].value);
	free(map->slots);
	*map = (struct pd_map){ 0 };
}
