#include "jit/perf_map.h"

#include <unistd.h>

#include "jit/open.h"

enum {
	READ_SIZE = 1 << 16,
	TAIL_SIZE = 1 << 14,
	LONGEST_LINE = 1 << 20,
	MAX_WARNINGS = 5
};

struct reading {
	struct pd_perf_map *map;
	struct pd_interval written;
	const char *path;
	pd_warn_fn warn;
};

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

/* False if the line is malformed. */
static bool add_line(struct pd_code_log *log, struct pd_str line, struct pd_interval written)
{
	uint64_t start, size;

	pd_str_skip(&line, "\xef\xbb\xbf");
	line = pd_str_trim(line);
	if (!line.len || line.ptr[0] == '#')
		return true;
	if (!take_number(&line, &start) || !take_number(&line, &size) || !line.len ||
	    size > UINT32_MAX || size > UINT64_MAX - start || memchr(line.ptr, '\r', line.len))
		return false;
	pd_code_log_add(log, start, size, written, line);
	return true;
}

static void skip_line(const struct reading *reading, size_t line)
{
	struct pd_perf_map *map = reading->map;

	if (line == map->last_skipped)
		return;
	map->last_skipped = line;
	if (++map->skipped <= MAX_WARNINGS)
		reading->warn("%s:%zu: skipped, as it is not \"START SIZE NAME\" in hexadecimal%s",
			      reading->path, line,
			      map->skipped == MAX_WARNINGS ? "; no more such lines are reported"
							   : "");
}

static void take_whole_lines(const struct reading *reading)
{
	struct pd_perf_map *map = reading->map;
	struct pd_str rest = pd_buf_str(&map->unfinished), line;

	while (pd_str_split(&rest, '\n', &line) && rest.ptr) {
		map->line++;
		if (!add_line(&map->log, line, reading->written))
			skip_line(reading, map->line);
	}
	memmove(map->unfinished.ptr, line.ptr, line.len);
	map->unfinished.len = line.len;
}

static void refuse_the_rest(const struct reading *reading, const char *what, int limit)
{
	reading->warn("%s:%zu: the %s is longer than the limit of %d MB; the rest is not read",
		      reading->path, reading->map->line + 1, what, limit >> 20);
	reading->map->refused = true;
	reading->map->unfinished.len = 0;
}

static void extend_tail(struct pd_buf *tail, const char *bytes, size_t len)
{
	pd_buf_add(tail, bytes, len);
	if (tail->len > TAIL_SIZE) {
		memmove(tail->ptr, tail->ptr + tail->len - TAIL_SIZE, TAIL_SIZE);
		tail->len = TAIL_SIZE;
	}
}

bool pd_perf_map_has_only_grown(const struct pd_perf_map *map, int fd)
{
	char now[TAIL_SIZE];
	ssize_t got = pread(fd, now, map->tail.len, map->offset - (off_t)map->tail.len);

	return got >= 0 && pd_str_equal((struct pd_str){ now, got }, pd_buf_str(&map->tail));
}

void pd_perf_map_read_on(struct pd_perf_map *map, int fd, struct pd_interval written,
			 const char *path, pd_warn_fn warn)
{
	struct reading reading = { map, written, path, warn };
	struct pd_buf *text = &map->unfinished;
	ssize_t got;

	while (!map->refused &&
	       (got = pread(fd, pd_buf_room(text, READ_SIZE), READ_SIZE, map->offset)) > 0) {
		extend_tail(&map->tail, text->ptr + text->len, got);
		map->offset += got;
		text->len += got;
		take_whole_lines(&reading);
		if (text->len > LONGEST_LINE)
			refuse_the_rest(&reading, "line", LONGEST_LINE);
		else if (map->offset > PD_LARGEST_JIT_FILE)
			refuse_the_rest(&reading, "file", PD_LARGEST_JIT_FILE);
	}
	pd_code_log_release(&map->last);
	/* Numbers alone may yet become a line. */
	if (!add_line(&map->last, pd_buf_str(text), PD_ANY_TIME) &&
	    strspn(pd_buf_cstr(text), "0123456789abcdefABCDEFxX \t") < text->len)
		skip_line(&reading, map->line + 1);
}

void pd_perf_map_release(struct pd_perf_map *map)
{
	pd_code_log_release(&map->log);
	pd_code_log_release(&map->last);
	pd_buf_release(&map->unfinished);
	pd_buf_release(&map->tail);
	*map = (struct pd_perf_map){ 0 };
}
