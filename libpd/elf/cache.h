/* What pd has worked out about one build, kept in the store as a sorted table from numbers to
 * bytes, which is mapped and searched as it is. A table that is damaged, or was made from other
 * files or by another build of pd, counts as empty and is replaced. */
#ifndef PD_ELF_CACHE_H
#define PD_ELF_CACHE_H

#include "base/buf.h"
#include "elf/object.h"
#include "elf/store.h"

struct pd_cache_row {
	uint64_t key;
	uint32_t offset, len; /* of its value */
};

/* All zeroes is a cache that is off: it finds nothing and keeps nothing. */
struct pd_cache {
	char *name, *origin;
	uint64_t stamp;

	struct pd_mapped *map;
	struct {
		const struct pd_cache_row *items;
		size_t count;
	} rows;
	struct pd_str values;

	PD_VEC(struct pd_cache_row) new_rows;
	struct pd_buf new_values;
};

/* Fold a file, which may be NULL, into a stamp: a digest of all that a table was made from. */
uint64_t pd_cache_stamp(uint64_t stamp, const struct pd_elf *file);

/* It stays off with --no-cache, and for an object without an id. */
void pd_cache_open(struct pd_cache *cache, const struct pd_object *object, const char *kind,
		   uint64_t stamp);

/* The last row whose key is at most *key. Both search only what was there at the opening. */
bool pd_cache_floor(const struct pd_cache *cache, uint64_t *key, struct pd_str *value);

static inline bool pd_cache_get(const struct pd_cache *cache, uint64_t key, struct pd_str *value)
{
	uint64_t found = key;

	return pd_cache_floor(cache, &found, value) && found == key;
}

void pd_cache_put(struct pd_cache *cache, uint64_t key, struct pd_str value);

/* Write the table if it has grown and the store has room. The store is opened if it is still all
 * zeroes; the caller closes it. */
void pd_cache_save(struct pd_cache *cache, struct pd_store *store);
void pd_cache_close(struct pd_cache *cache);

#endif
