/* Shortening takes any bytes. Each tab-separated piece is one name. */
#include <assert.h>

#include "symbols/names/shorten.h"

static void check(struct pd_str piece)
{
	/* A block of just its size, so that a read past either end is caught. */
	char *name = memcpy(pd_alloc(piece.len, 1), piece.ptr, piece.len);
	struct pd_buf out = { 0 };

	pd_buf_add_text(&out, "kept");
	pd_add_short_name(&out, (struct pd_str){ name, piece.len });
	assert(pd_str_starts(pd_buf_str(&out), "kept"));
	assert(out.len <= strlen("kept") + piece.len);
	assert(out.len > strlen("kept") || !piece.len);
	pd_buf_release(&out);
	free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pd_str lines = { (const char *)data, size }, line, piece;

	while (pd_str_split(&lines, '\n', &line))
		while (pd_str_split(&line, '\t', &piece))
			check(piece);
	return 0;
}
