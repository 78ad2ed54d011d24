#include "text/lines.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "text/sample.h"

/* Small enough that a line is still in the processor's cache when it is parsed. */
enum {
	READ_SIZE = 128 * 1024,
	MAGIC_SIZE = 4,
	HEAD_SIZE = 8
};

struct pd_unzstd {
	ZSTD_DCtx *context;
	ZSTD_inBuffer input;
	bool inside_frame, holds_output;
	char bytes[READ_SIZE + MAGIC_SIZE];
};

/* These give the number of bytes stored, 0 at the end, or -1 with the failure set. */
static ssize_t read_plain(struct pd_lines *lines, char *to)
{
	ssize_t got;

	if (lines->before_read)
		lines->before_read(lines->context, lines->fd);
	while ((got = read(lines->fd, to, READ_SIZE)) < 0 && errno == EINTR)
		;
	return got < 0 ? pd_fail(&lines->failure, "cannot read: %m") : got;
}

static ssize_t read_compressed(struct pd_lines *lines, char *to)
{
	struct pd_unzstd *unzstd = lines->unzstd;
	ZSTD_outBuffer output = { to, READ_SIZE, 0 };

	while (!output.pos) {
		size_t result;

		if (unzstd->input.pos == unzstd->input.size && !unzstd->holds_output) {
			ssize_t got = read_plain(lines, unzstd->bytes);

			if (!got && unzstd->inside_frame)
				return pd_fail(&lines->failure, "the zstd data is cut short");
			if (got <= 0)
				return got;
			unzstd->input = (ZSTD_inBuffer){ unzstd->bytes, (size_t)got, 0 };
		}
		result = ZSTD_decompressStream(unzstd->context, &output, &unzstd->input);
		if (ZSTD_isError(result))
			return pd_fail(&lines->failure, "cannot expand the zstd data: %s",
				       ZSTD_getErrorName(result));
		unzstd->inside_frame = result != 0;
		unzstd->holds_output = result != 0 && output.pos == output.size;
	}
	return (ssize_t)output.pos;
}

static void read_more(struct pd_lines *lines)
{
	struct pd_buf *text = &lines->text;
	char *to;
	ssize_t got;

	if (lines->start) {
		text->len -= lines->start;
		memmove(text->ptr, text->ptr + lines->start, text->len);
		lines->start = 0;
	}
	to = pd_buf_room(text, READ_SIZE);
	got = lines->unzstd ? read_compressed(lines, to) : read_plain(lines, to);
	if (got > 0)
		text->len += (size_t)got;
	lines->ended = got <= 0;
	lines->failed = got < 0;
}

static void begin(struct pd_lines *lines)
{
	uint32_t magic;

	lines->begun = true;
	while (lines->text.len < MAGIC_SIZE && !lines->ended)
		read_more(lines);
	if (lines->text.len < MAGIC_SIZE)
		return;
	memcpy(&magic, lines->text.ptr, MAGIC_SIZE);
	magic = le32toh(magic);
	if (magic != ZSTD_MAGICNUMBER &&
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START)
		return;
	lines->unzstd = pd_alloc(1, sizeof(*lines->unzstd));
	lines->unzstd->context = ZSTD_createDCtx();
	lines->unzstd->input = (ZSTD_inBuffer){ lines->unzstd->bytes, lines->text.len, 0 };
	memcpy(lines->unzstd->bytes, lines->text.ptr, lines->text.len);
	lines->text.len = 0;
}

struct pd_str pd_lines_head(struct pd_lines *lines)
{
	if (!lines->begun)
		begin(lines);
	while (lines->text.len < HEAD_SIZE && !lines->ended &&
	       !memchr(lines->text.ptr, '\n', lines->text.len))
		read_more(lines);
	return pd_buf_str(&lines->text);
}

void pd_lines_copy_rest(struct pd_lines *lines, int fd)
{
	lines->before_read = NULL;
	while (pd_write_all(fd, lines->text.ptr + lines->start, lines->text.len - lines->start) ==
		       0 &&
	       !lines->ended) {
		lines->start = lines->text.len;
		read_more(lines);
	}
}

bool pd_lines_peek(struct pd_lines *lines, size_t offset, struct pd_line *line)
{
	const char *start, *end;
	size_t held;

	if (!lines->begun)
		begin(lines);
	for (size_t searched = offset;; searched = held) {
		start = lines->text.ptr + lines->start;
		held = lines->text.len - lines->start;
		end = memchr(start + searched, '\n', held - searched);
		if ((end ? (size_t)(end - start) : held) > PD_MAX_LINE_BYTES) {
			pd_error_set(&lines->failure, 0,
				     "a line or sample passes the limit of %d MiB",
				     PD_MAX_LINE_BYTES >> 20);
			lines->failed = true;
			return false;
		}
		if (end || lines->ended)
			break;
		read_more(lines);
	}
	line->terminated = end;
	if (!end && (lines->failed || held == offset))
		return false;
	if (!end)
		end = start + held;
	line->next = (size_t)(end - start) + line->terminated;
	start += offset;
	for (line->blanks = 0;
	     end > start && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'); end--)
		line->blanks += end[-1] != '\r';
	line->text = pd_str_between(start, end);
	pd_str_skip(&line->text, "\xef\xbb\xbf");
	return true;
}

typedef signed char byte_vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t word_vector __attribute__((vector_size(16)));

/* For each of 16 bytes, whether it ends a line and the next does not start with a tab. */
static word_vector find_untabbed(const char *at)
{
	return (word_vector)((*(const byte_vector *)at == '\n') &
			     ~(*(const byte_vector *)(at + 1) == '\t'));
}

size_t pd_lines_pass_tabbed(const struct pd_lines *lines, size_t offset)
{
	const char *start = lines->text.ptr + lines->start,
		   *end = lines->text.ptr + lines->text.len;
	const char *first = start + offset - 1, *at = first, *newline;

	for (; end - at > 64; at += 64) {
		word_vector found = find_untabbed(at) | find_untabbed(at + 16) |
				    find_untabbed(at + 32) | find_untabbed(at + 48);

		if (found[0] | found[1])
			break;
	}
	while ((newline = memchr(at, '\n', (size_t)(end - at))) && newline + 1 < end &&
	       newline[1] == '\t')
		at = newline + 1;
	if (!newline)
		newline = memrchr(first, '\n', (size_t)(at - first));
	return newline ? (size_t)(newline + 1 - start) : offset;
}

void pd_lines_release(struct pd_lines *lines)
{
	if (lines->unzstd)
		ZSTD_freeDCtx(lines->unzstd->context);
	free(lines->unzstd);
	pd_buf_release(&lines->text);
}
