#include "names.h"

struct framed_name {
	struct name name;
	uint32_t frame;
};

static enum kind kind_of(const struct pd_frame *frame)
{
	struct pd_str text = frame->function;

	switch (frame->mark) {
	case PD_MARK_KERNEL:
		return KIND_KERNEL;
	case PD_MARK_JIT:
		return KIND_JIT;
	case PD_MARK_INLINED:
		return KIND_INLINED;
	case PD_MARK_NONE:
		break;
	}
	if (pd_str_ends(text, "_[w]"))
		return KIND_WAKER;
	if (pd_str_is(text, "-") || pd_str_is(text, "--"))
		return KIND_SEPARATOR;
	return pd_str_starts(text, "[") && pd_str_ends(text, "]") ? KIND_UNNAMED : KIND_USER;
}

static struct name name_of(const struct pd_frame *frame, struct pd_arena *arena,
			   struct pd_buf *scratch)
{
	struct name name = { frame->function, kind_of(frame) };

	if (name.kind == KIND_WAKER)
		name.text.len -= strlen("_[w]");
	if (frame->source.len) {
		scratch->len = 0;
		pd_buf_add_str(scratch, name.text);
		pd_buf_add_char(scratch, '`');
		pd_buf_add_str(scratch, frame->source);
		name.text.ptr = pd_arena_copy(arena, scratch->ptr, scratch->len);
		name.text.len = scratch->len;
	}
	return name;
}

static int compare_names(const void *left, const void *right)
{
	const struct framed_name *a = left, *b = right;
	int order = pd_str_compare(a->name.text, b->name.text);

	return order ? order : (int)a->name.kind - (int)b->name.kind;
}

void names_assign(struct profile *profile)
{
	size_t count = profile->table.frames.count;
	struct framed_name *sorted = pd_alloc(count, sizeof(*sorted));
	struct pd_buf scratch = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		sorted[i].frame = i;
		sorted[i].name =
			name_of(&profile->table.frames.items[i], &profile->spellings, &scratch);
	}
	qsort(sorted, count, sizeof(*sorted), compare_names);

	profile->name_of_frame = pd_alloc(count, sizeof(*profile->name_of_frame));
	for (size_t i = 0; i < count; i++) {
		if (!i || compare_names(&sorted[i - 1], &sorted[i]))
			pd_vec_push(&profile->names, sorted[i].name);
		profile->name_of_frame[sorted[i].frame] = profile->names.count - 1;
	}
	pd_buf_release(&scratch);
	free(sorted);
}
