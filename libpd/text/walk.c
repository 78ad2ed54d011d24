#include "text/walk.h"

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

size_t pd_walk_begin(struct pd_stack_walk *walk, struct pd_str stack, int kind)
{
	size_t shared = kind == walk->kind ? shared_length(stack, pd_buf_str(&walk->text)) : 0;
	size_t kept = walk->frame_ends.count, start;

	while (kept && walk->frame_ends.items[kept - 1] > shared)
		kept--;
	start = kept ? walk->frame_ends.items[kept - 1] : 0;
	walk->kind = kind;
	walk->frame_ends.count = kept;
	walk->text.len = start;
	pd_buf_add(&walk->text, stack.ptr + start, stack.len - start);
	walk->rest = (struct pd_str){ pd_buf_cstr(&walk->text) + start, stack.len - start };
	return kept;
}

void pd_walk_release(struct pd_stack_walk *walk)
{
	pd_buf_release(&walk->text);
	free(walk->frame_ends.items);
	*walk = (struct pd_stack_walk){ 0 };
}
