#include "text/script/stacks.h"

enum {
	MAX_HELD_BYTES = 32 << 20,
	BYTES_PER_ENTRY = 64
};

static void forget(struct pd_script_stacks *stacks)
{
	pd_digests_release(&stacks->line_ids);
	pd_digests_release(&stacks->run_ids);
	pd_strings_release(&stacks->texts);
	stacks->by_line.count = stacks->by_run.count = stacks->held_bytes = 0;
}

void pd_script_stacks_begin(struct pd_script_stacks *stacks, bool in_java)
{
	if (stacks->held_bytes + stacks->by_run.count * BYTES_PER_ENTRY > MAX_HELD_BYTES)
		forget(stacks);
	stacks->in_java = in_java;
	stacks->frames.count = 0;
}

struct pd_script_stack *pd_script_stacks_place(struct pd_script_stacks *stacks, struct pd_str run)
{
	return pd_vec_at(&stacks->by_run, pd_digests_add(&stacks->run_ids, run, stacks->in_java));
}

static struct pd_str keep_scratch(struct pd_script_stacks *stacks)
{
	size_t count = stacks->texts.keys.count;
	uint32_t id = pd_strings_add(&stacks->texts, pd_buf_str(&stacks->scratch));

	stacks->held_bytes += BYTES_PER_ENTRY + (id == count ? stacks->scratch.len : 0);
	stacks->scratch.len = 0;
	return stacks->texts.keys.items[id];
}

bool pd_script_stacks_add_line(struct pd_script_stacks *stacks, struct pd_str line)
{
	struct pd_str *known = pd_vec_at(&stacks->by_line,
					 pd_digests_add(&stacks->line_ids, line, stacks->in_java));
	struct pd_script_frame frame;

	if (!known->ptr) {
		if (!pd_script_frame_parse(line, &frame))
			return false;
		stacks->has_symbols |= pd_str_trim(frame.symbol).len > 0;
		pd_script_frame_add(&stacks->scratch, &frame, stacks->in_java, &stacks->style);
		*known = keep_scratch(stacks);
	}
	pd_vec_push(&stacks->frames, *known);
	return true;
}

struct pd_str pd_script_stacks_finish(struct pd_script_stacks *stacks)
{
	for (size_t i = stacks->frames.count; i--;) {
		pd_buf_add_str(&stacks->scratch, stacks->frames.items[i]);
		if (i)
			pd_buf_add_char(&stacks->scratch, ';');
	}
	return keep_scratch(stacks);
}

void pd_script_stacks_release(struct pd_script_stacks *stacks)
{
	forget(stacks);
	free(stacks->frames.items);
	free(stacks->by_line.items);
	free(stacks->by_run.items);
	pd_buf_release(&stacks->scratch);
}
