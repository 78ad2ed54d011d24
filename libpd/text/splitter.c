#include "text/splitter.h"

enum {
	STRIDE = 16 /* a comparison of this fixed size needs no call */
};

static size_t shared_length(struct pd_str a, struct pd_str b)
{
	size_t limit = PD_MIN(a.len, b.len), len = 0;

	while (len + STRIDE <= limit && !memcmp(a.ptr + len, b.ptr + len, STRIDE))
		len += STRIDE;
	while (len < limit && a.ptr[len] == b.ptr[len])
		len++;
	return len;
}

size_t pd_splitter_begin(struct pd_splitter *splitter, struct pd_str stack, int kind)
{
	size_t shared =
		kind == splitter->kind ? shared_length(stack, pd_buf_str(&splitter->text)) : 0;
	size_t kept = splitter->frame_ends.count, start;

	while (kept && splitter->frame_ends.items[kept - 1] > shared)
		kept--;
	start = kept ? splitter->frame_ends.items[kept - 1] : 0;
	splitter->kind = kind;
	splitter->frame_ends.count = kept;
	splitter->text.len = start;
	pd_buf_add(&splitter->text, stack.ptr + start, stack.len - start);
	splitter->rest = (struct pd_str){ pd_buf_cstr(&splitter->text) + start, stack.len - start };
	return kept;
}

void pd_splitter_release(struct pd_splitter *splitter)
{
	pd_buf_release(&splitter->text);
	free(splitter->frame_ends.items);
	*splitter = (struct pd_splitter){ 0 };
}
