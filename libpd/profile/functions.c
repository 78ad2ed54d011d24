#include "profile/functions.h"

#include "base/display.h"

void pd_functions_update(struct pd_functions *functions, const struct pd_stacks *stacks)
{
	while (functions->by_frame.count < stacks->frames.count) {
		const struct pd_frame *frame = &stacks->frames.items[functions->by_frame.count];
		struct pd_buf *key = &functions->key;
		uint32_t id;

		key->len = 0;
		pd_buf_add_str(key, frame->object);
		pd_add_function_name(key, frame);
		id = pd_digests_add(&functions->ids, pd_buf_str(key), frame->object.len);
		if (id == functions->all.count)
			pd_vec_push(&functions->all, *frame);
		pd_vec_push(&functions->by_frame, id);
	}
}

void pd_functions_release(struct pd_functions *functions)
{
	free(functions->all.items);
	free(functions->by_frame.items);
	pd_digests_release(&functions->ids);
	pd_buf_release(&functions->key);
	*functions = (struct pd_functions){ 0 };
}

static const char *shown_mark(const struct pd_frame *frame)
{
	return frame->object.len || frame->mark == PD_MARK_INLINED ? "" : pd_mark_text(frame->mark);
}

void pd_add_function_name(struct pd_buf *out, const struct pd_frame *frame)
{
	pd_buf_add_str(out, frame->function);
	pd_buf_add_text(out, shown_mark(frame));
}

void pd_add_function_label(struct pd_buf *out, const struct pd_frame *frame, bool with_object)
{
	bool bracketed = pd_str_starts(frame->object, "[");

	pd_add_printable(out, frame->function);
	pd_buf_add_text(out, shown_mark(frame));
	if (!with_object || !frame->object.len || !pd_frame_has_name(frame))
		return;
	pd_buf_add_text(out, bracketed ? "  " : "  (");
	pd_add_printable(out, frame->object);
	pd_buf_add_text(out, bracketed ? "" : ")");
}

bool pd_frame_has_name(const struct pd_frame *frame)
{
	return !pd_str_starts(frame->function, "[") || !pd_str_ends(frame->function, "]");
}
