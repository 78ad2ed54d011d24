#include "graph.h"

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
	return pd_frame_has_name(frame) ? KIND_USER : KIND_UNNAMED;
}

static struct name name_of(struct pd_frame frame, bool with_object, struct pd_arena *arena,
			   struct pd_buf *scratch)
{
	enum kind kind = kind_of(&frame);

	if (kind == KIND_WAKER)
		frame.function.len -= strlen("_[w]");
	scratch->len = 0;
	pd_add_frame_text(scratch, &frame, with_object && !frame.raw);
	if (scratch->len == frame.function.len)
		return (struct name){ frame.function, kind };
	return (struct name){ { pd_arena_copy(arena, scratch->ptr, scratch->len), scratch->len },
			      kind };
}

static int compare_names(const void *left, const void *right)
{
	const struct framed_name *a = left, *b = right;
	int order = pd_str_compare(a->name.text, b->name.text);

	return order ? order : (int)a->name.kind - (int)b->name.kind;
}

void graph_name_frames(struct graph *graph, bool with_objects)
{
	size_t count = graph->profile.stacks.frames.count;
	struct framed_name *sorted = pd_alloc(count, sizeof(*sorted));
	struct pd_buf scratch = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		sorted[i].frame = i;
		sorted[i].name = name_of(graph->profile.stacks.frames.items[i], with_objects,
					 &graph->spellings, &scratch);
	}
	qsort(sorted, count, sizeof(*sorted), compare_names);

	graph->name_by_frame = pd_alloc(count, sizeof(*graph->name_by_frame));
	for (size_t i = 0; i < count; i++) {
		if (!i || compare_names(&sorted[i - 1], &sorted[i]))
			pd_vec_push(&graph->names, sorted[i].name);
		graph->name_by_frame[sorted[i].frame] = graph->names.count - 1;
	}
	pd_buf_release(&scratch);
	free(sorted);
}
