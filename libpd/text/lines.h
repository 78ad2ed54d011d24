/* The lines of a file or pipe, plain or zstd, with look-ahead. As with stdio, a failure ends the
 * lines and is kept, so the caller checks `failed` once, at the end. */
#ifndef PD_TEXT_LINES_H
#define PD_TEXT_LINES_H

#include "base/buf.h"
#include "base/error.h"

/* Zero it, then set the first three members. */
struct pd_lines {
	int fd;
	void (*before_read)(void *context, int fd);
	void *context;

	struct pd_buf text;
	size_t start;	 /* of what has not been consumed */
	size_t consumed; /* lines */
	bool begun, ended, failed;
	struct pd_error failure;
	struct pd_unzstd *unzstd;
};

struct pd_line {
	struct pd_str text; /* without its line end, trailing blanks or a byte-order mark */
	size_t blanks;	    /* how many trailing blanks follow the text */
	size_t next;	    /* the offset of the line after it */
	bool terminated;    /* only the last line may lack its newline */
};

/* The line that starts `offset` bytes into what has not been consumed. False at the end, or with
 * `failed` set. This may move the text, so it outdates the strings of earlier calls. */
bool pd_lines_peek(struct pd_lines *lines, size_t offset, struct pd_line *line);

/* A fast way past lines that start with a tab. From the offset of a line that is not the first, it
 * gives that of the first line without one, or of an earlier line if more must be read to tell. */
size_t pd_lines_pass_tabbed(const struct pd_lines *lines, size_t offset);

static inline void pd_lines_consume(struct pd_lines *lines, size_t bytes, size_t count)
{
	lines->start += bytes;
	lines->consumed += count;
}

/* The start of the text, before any line is consumed: 8 bytes or more, or its first line. */
struct pd_str pd_lines_head(struct pd_lines *lines);

/* Write all that has not been consumed to a descriptor, until either side ends or fails. */
void pd_lines_copy_rest(struct pd_lines *lines, int fd);

void pd_lines_release(struct pd_lines *lines);

#endif
