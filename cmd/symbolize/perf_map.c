#include "perf_map.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "jit/open.h"

enum {
	READ_SIZE = 1 << 16,
	LONGEST_LINE = 1 << 20,
	MAX_WARNINGS = 5
};

struct symbol {
	uint64_t start, size;
	struct pd_str name;
};

struct piece {
	uint64_t start, end;
	const struct symbol *symbol;
};

/* Sorted pieces that do not overlap, from a number of consecutive lines. */
struct layer {
	PD_VEC(struct piece) pieces;
	size_t lines;
};

struct perf_map {
	int fd; /* -1 once the rest has been refused */
	char *path;
	off_t offset;
	size_t line, skipped, last_skipped;
	struct pd_buf unfinished;  /* the last line, until its newline comes */
	const struct symbol *last; /* what that line says so far */
	/* Newer layers cover older ones. Equal ones are merged, as a binary counter carries, so
	 * both adding and finding stay cheap however the lines overlap. */
	PD_VEC(struct layer) layers;
	struct pd_arena arena;
};

struct perf_map *perf_map_new(int fd, const char *path)
{
	struct perf_map *map = pd_alloc(1, sizeof(*map));

	map->fd = fd;
	map->path = pd_strdup(path);
	return map;
}

static void drop_layers(struct perf_map *map)
{
	while (map->layers.count)
		free(map->layers.items[--map->layers.count].pieces.items);
}

void perf_map_free(struct perf_map *map)
{
	if (!map)
		return;
	if (map->fd >= 0)
		close(map->fd);
	drop_layers(map);
	free(map->layers.items);
	pd_arena_release(&map->arena);
	pd_buf_release(&map->unfinished);
	free(map->path);
	free(map);
}

/* Releases both. */
static struct layer merge(struct layer older, struct layer newer)
{
	struct layer merged = { .lines = older.lines + newer.lines };
	struct piece *under = older.pieces.items, *end = under + older.pieces.count;

	for (size_t i = 0; i < newer.pieces.count; i++) {
		struct piece over = newer.pieces.items[i];

		for (; under < end && under->start < over.end; under++) {
			if (under->start < over.start)
				pd_vec_push(&merged.pieces,
					    (struct piece){ under->start,
							    PD_MIN(under->end, over.start),
							    under->symbol });
			if (under->end > over.end) {
				under->start = over.end;
				break;
			}
		}
		pd_vec_push(&merged.pieces, over);
	}
	for (; under < end; under++)
		pd_vec_push(&merged.pieces, *under);
	free(older.pieces.items);
	free(newer.pieces.items);
	return merged;
}

static void add_symbol(struct perf_map *map, const struct symbol *symbol)
{
	struct layer layer = { .lines = 1 };

	pd_vec_push(&layer.pieces,
		    (struct piece){ symbol->start, symbol->start + symbol->size, symbol });
	while (map->layers.count && map->layers.items[map->layers.count - 1].lines == layer.lines)
		layer = merge(map->layers.items[--map->layers.count], layer);
	pd_vec_push(&map->layers, layer);
}

static bool take_number(struct pd_str *line, uint64_t *number)
{
	struct pd_str word = { line->ptr, 0 };

	while (word.len < line->len && word.ptr[word.len] != ' ' && word.ptr[word.len] != '\t')
		word.len++;
	*line = pd_str_trim(pd_str_between(word.ptr + word.len, line->ptr + line->len));
	if (!pd_str_skip(&word, "0x"))
		pd_str_skip(&word, "0X");
	return pd_str_to_hex(word, number);
}

/* False if the line is malformed. *result is NULL for one that names no code. */
static bool parse_line(struct perf_map *map, struct pd_str line, const struct symbol **result)
{
	struct symbol symbol;

	*result = NULL;
	pd_str_skip(&line, "\xef\xbb\xbf");
	line = pd_str_trim(line);
	if (!line.len || line.ptr[0] == '#')
		return true;
	if (!take_number(&line, &symbol.start) || !take_number(&line, &symbol.size) || !line.len ||
	    symbol.size > UINT64_MAX - symbol.start || memchr(line.ptr, '\r', line.len))
		return false;
	if (symbol.size) {
		symbol.name =
			(struct pd_str){ pd_arena_copy(&map->arena, line.ptr, line.len), line.len };
		*result = memcpy(pd_arena_alloc(&map->arena, sizeof(symbol)), &symbol,
				 sizeof(symbol));
	}
	return true;
}

static void skip_line(struct perf_map *map, size_t line)
{
	if (line == map->last_skipped)
		return;
	map->last_skipped = line;
	if (++map->skipped <= MAX_WARNINGS)
		pd_warn("%s:%zu: skipped, as it is not \"START SIZE NAME\" in hexadecimal%s",
			map->path, line,
			map->skipped == MAX_WARNINGS ? "; no more such lines are reported" : "");
}

static void take_whole_lines(struct perf_map *map)
{
	struct pd_str rest = pd_buf_str(&map->unfinished), line;
	const struct symbol *symbol;

	while (pd_str_split(&rest, '\n', &line) && rest.ptr) {
		map->line++;
		if (!parse_line(map, line, &symbol))
			skip_line(map, map->line);
		else if (symbol)
			add_symbol(map, symbol);
	}
	memmove(map->unfinished.ptr, line.ptr, line.len);
	map->unfinished.len = line.len;
}

static void refuse_the_rest(struct perf_map *map, const char *what, int limit)
{
	pd_warn("%s:%zu: the %s is longer than the limit of %d MB; the rest is not read", map->path,
		map->line + 1, what, limit >> 20);
	close(map->fd);
	map->fd = -1;
	map->unfinished.len = 0;
}

void perf_map_read_on(struct perf_map *map)
{
	struct stat status;
	ssize_t got;

	if (map->fd < 0 || fstat(map->fd, &status) < 0 || status.st_size == map->offset)
		return;
	if (status.st_size < map->offset) {
		drop_layers(map);
		map->offset = 0;
		map->line = map->unfinished.len = 0;
	}
	while (map->fd >= 0 && (got = pread(map->fd, pd_buf_room(&map->unfinished, READ_SIZE),
					    READ_SIZE, map->offset)) > 0) {
		map->offset += got;
		map->unfinished.len += got;
		take_whole_lines(map);
		if (map->unfinished.len > LONGEST_LINE)
			refuse_the_rest(map, "line", LONGEST_LINE);
		else if (map->offset > PD_LARGEST_JIT_FILE)
			refuse_the_rest(map, "file", PD_LARGEST_JIT_FILE);
	}
	/* Numbers alone may yet become a line. */
	if (!parse_line(map, pd_buf_str(&map->unfinished), &map->last) &&
	    strspn(pd_buf_cstr(&map->unfinished), "0123456789abcdefABCDEFxX \t") <
		    map->unfinished.len)
		skip_line(map, map->line + 1);
}

static const struct symbol *find_in_layer(const struct layer *layer, uint64_t address)
{
	size_t low = 0, high = layer->pieces.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct piece *piece = &layer->pieces.items[middle];

		if (address < piece->start)
			high = middle;
		else if (address >= piece->end)
			low = middle + 1;
		else
			return piece->symbol;
	}
	return NULL;
}

const struct pd_str *perf_map_find(const struct perf_map *map, uint64_t address)
{
	const struct symbol *symbol = NULL;

	if (map->last && address - map->last->start < map->last->size)
		return &map->last->name;
	for (size_t i = map->layers.count; !symbol && i--;)
		symbol = find_in_layer(&map->layers.items[i], address);
	return symbol ? &symbol->name : NULL;
}
