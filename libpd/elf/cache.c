#include "elf/cache.h"

#include <unistd.h>
#include <xxhash.h>

#include "base/bisect.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/table.h"

enum {
	MAX_TABLE_BYTES = 16 << 20 /* past this, it starts again with the newest rows */
};

/* The rows follow, and then the values. The checksum is of all after it, mixed with the stamp. */
struct header {
	uint64_t checksum, count;
};

static uint64_t add_status(uint64_t stamp, const struct stat *status)
{
	uint64_t words[] = { status->st_size, pd_nanoseconds(status->st_mtim) };

	return XXH3_64bits_withSeed(words, sizeof(words), stamp);
}

uint64_t pd_cache_stamp(uint64_t stamp, const struct pd_elf *file)
{
	return add_status(stamp + (file ? file->size : 0),
			  file ? &file->status : &(struct stat){ 0 });
}

static uint64_t checksum_of(const char *table, size_t size, uint64_t stamp)
{
	return pd_hash(table + sizeof(uint64_t), size - sizeof(uint64_t)) ^ stamp;
}

static void map_table(struct pd_cache *cache, int fd, size_t size)
{
	struct pd_error ignored;
	struct header header;
	const char *table;

	if (size < sizeof(header) || size > 2 * MAX_TABLE_BYTES ||
	    !(cache->map = pd_map_file(fd, size, cache->name, &ignored)))
		return;
	table = cache->map->start;
	memcpy(&header, table, sizeof(header));
	if (header.checksum != checksum_of(table, size, cache->stamp) ||
	    header.count > (size - sizeof(header)) / sizeof(struct pd_cache_row))
		return;
	cache->rows.items = (const struct pd_cache_row *)(table + sizeof(header));
	cache->rows.count = header.count;
	cache->values =
		pd_str_between((const char *)(cache->rows.items + header.count), table + size);
}

void pd_cache_open(struct pd_cache *cache, const struct pd_object *object, const char *kind,
		   uint64_t stamp)
{
	struct stat status;
	char *path;
	int fd;

	*cache = (struct pd_cache){ 0 };
	if (object->search->no_cache || !object->build_id.len ||
	    stat("/proc/self/exe", &status) < 0)
		return;
	cache->stamp = add_status(stamp, &status);
	cache->name =
		pd_format("%s.%s" PD_CACHE_ENDING, pd_build_id_hex(&object->build_id).text, kind);
	cache->origin = pd_strdup(object->path);
	path = pd_store_find(cache->name);
	if (path && (fd = pd_open_regular(path, &status)) >= 0) {
		map_table(cache, fd, status.st_size);
		close(fd);
	}
	free(path);
}

static struct pd_str value_in(struct pd_str values, const struct pd_cache_row *row)
{
	if ((uint64_t)row->offset + row->len > values.len)
		return PD_STR("");
	return (struct pd_str){ values.ptr + row->offset, row->len };
}

bool pd_cache_floor(const struct pd_cache *cache, uint64_t *key, struct pd_str *value)
{
	size_t below = pd_vec_count_up_to(&cache->rows, key, *key);

	if (!below)
		return false;
	*key = cache->rows.items[below - 1].key;
	*value = value_in(cache->values, &cache->rows.items[below - 1]);
	return value->len && pd_mapped_is_whole(cache->map);
}

static size_t new_bytes(const struct pd_cache *cache)
{
	return cache->new_rows.count * sizeof(struct pd_cache_row) + cache->new_values.len;
}

void pd_cache_put(struct pd_cache *cache, uint64_t key, struct pd_str value)
{
	if (!cache->name || new_bytes(cache) + value.len > MAX_TABLE_BYTES)
		return;
	pd_vec_push(&cache->new_rows,
		    (struct pd_cache_row){ key, cache->new_values.len, value.len });
	pd_buf_add_str(&cache->new_values, value);
}

static int compare_rows(const void *left, const void *right)
{
	const struct pd_cache_row *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

static void sort_new_rows(struct pd_cache *cache)
{
	struct pd_cache_row *rows = cache->new_rows.items;
	size_t ordered = 1;

	while (ordered < cache->new_rows.count && rows[ordered - 1].key <= rows[ordered].key)
		ordered++;
	if (ordered < cache->new_rows.count)
		qsort(rows, cache->new_rows.count, sizeof(*rows), compare_rows);
}

/* A new row replaces an old one with its key. The new values go after the old ones. */
static uint64_t add_rows(struct pd_buf *out, const struct pd_cache *cache)
{
	const struct pd_cache_row *fresh = cache->new_rows.items;
	uint64_t count = 0;

	for (size_t old = 0, i = 0; old < cache->rows.count || i < cache->new_rows.count; count++) {
		struct pd_cache_row row;

		if (i == cache->new_rows.count ||
		    (old < cache->rows.count && cache->rows.items[old].key < fresh[i].key)) {
			row = cache->rows.items[old++];
		} else {
			row = fresh[i];
			row.offset += cache->values.len;
			old += old < cache->rows.count && cache->rows.items[old].key == row.key;
			while (i < cache->new_rows.count && fresh[i].key == row.key)
				i++;
		}
		pd_buf_add(out, &row, sizeof(row));
	}
	return count;
}

void pd_cache_save(struct pd_cache *cache, struct pd_store *store)
{
	struct header header = { 0 };
	struct pd_buf table = { 0 };
	struct pd_error ignored; /* it can be worked out again */

	if (!cache->new_rows.count || pd_store_open_once(store, &ignored) < 0)
		return;
	if (cache->map && cache->map->size + new_bytes(cache) > MAX_TABLE_BYTES)
		cache->rows.count = cache->values.len = 0;
	sort_new_rows(cache);
	pd_buf_room(&table,
		    sizeof(header) + (cache->map ? cache->map->size : 0) + new_bytes(cache));
	table.len = sizeof(header);
	header.count = add_rows(&table, cache);
	pd_buf_add_str(&table, cache->values);
	pd_buf_add_str(&table, pd_buf_str(&cache->new_values));
	memcpy(table.ptr, &header, sizeof(header));
	header.checksum = checksum_of(table.ptr, table.len, cache->stamp);
	memcpy(table.ptr, &header, sizeof(header));
	if (!cache->map || pd_mapped_is_whole(cache->map))
		pd_store_save(store, cache->name, pd_buf_str(&table), cache->origin, &ignored);
	pd_buf_release(&table);
}

void pd_cache_close(struct pd_cache *cache)
{
	pd_unmap(cache->map);
	free(cache->name);
	free(cache->origin);
	free(cache->new_rows.items);
	pd_buf_release(&cache->new_values);
	*cache = (struct pd_cache){ 0 };
}
