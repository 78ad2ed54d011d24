/* The capture has a frame for each frame pointer, and the unwinder one for each return address. A
 * run of JavaScript frames takes the place of the native frames whose callers are its return
 * addresses. */
#include "runtime/v8/v8.h"

struct stacks {
	const struct pd_merge *merge;
	const struct pd_interpreter *interpreter;
	struct pd_v8_head head;
	size_t next, native; /* the first of each that is not done */
};

static struct pd_v8_frame frame_at(const struct stacks *stacks, size_t index)
{
	struct pd_v8_frame frame;

	memcpy(&frame, stacks->merge->captured.ptr + sizeof(stacks->head) + index * sizeof(frame),
	       sizeof(frame));
	return frame;
}

static struct pd_str string_at(const struct stacks *stacks, uint16_t offset)
{
	const char *at = stacks->merge->captured.ptr + offset;

	return (struct pd_str){ at + 2, pd_load_u16(at, false) };
}

static bool is_v8s(const struct stacks *stacks, const struct pd_location *frame)
{
	return stacks->merge->is_jit(frame->image) ||
	       pd_v8_is_builtin(stacks->interpreter, frame->address);
}

static bool is_gap(const struct stacks *stacks, size_t index)
{
	return stacks->merge->native[index].image == stacks->merge->gap;
}

/* Whether the run that starts at stacks->next may start at this native frame. */
static bool fits(const struct stacks *stacks, size_t at)
{
	const struct pd_merge *merge = stacks->merge;

	if (at && !is_v8s(stacks, &merge->native[at]) && !is_gap(stacks, at))
		return false;
	for (size_t i = stacks->next; i < stacks->head.count && frame_at(stacks, i).name; i++) {
		uint64_t caller = frame_at(stacks, i).return_address;

		if (!caller)
			continue;
		if (++at == merge->count)
			return merge->is_cut;
		if (merge->native[at].address != caller)
			return false;
	}
	return true;
}

static void keep_native(struct stacks *stacks, size_t end)
{
	for (; stacks->native < end; stacks->native++)
		pd_vec_push(stacks->merge->out, stacks->merge->native[stacks->native]);
}

/* A sampled instruction that is not in made code stays, below its function. */
static void add_run(struct stacks *stacks)
{
	const struct pd_merge *merge = stacks->merge;
	bool is_first = true; /* of those in one native frame */

	for (; stacks->next < stacks->head.count && frame_at(stacks, stacks->next).name;
	     stacks->next++) {
		struct pd_v8_frame frame = frame_at(stacks, stacks->next);
		struct pd_known_code code = { PD_JAVASCRIPT, string_at(stacks, frame.name),
					      string_at(stacks, frame.file) };
		uint64_t address = 0;

		if (is_first && !stacks->native && !merge->is_jit(merge->native->image))
			keep_native(stacks, 1);
		else if (is_first && stacks->native < merge->count)
			address = merge->native[stacks->native++].address;
		if (is_first && !stacks->next && stacks->head.owns_leaf)
			address = merge->native->address;
		pd_vec_push(merge->out,
			    (struct pd_location){ address, frame.line,
						  merge->image_of(merge->context, &code) });
		is_first = frame.return_address;
	}
}

static bool merge_runs(struct stacks *stacks)
{
	const struct pd_merge *merge = stacks->merge;
	bool has_builtins = false, needs_them = false;

	for (size_t i = 0; i < stacks->head.count; i++)
		has_builtins |=
			pd_v8_is_builtin(stacks->interpreter, frame_at(stacks, i).return_address);
	for (size_t i = 1; i < merge->count; i++)
		needs_them |= pd_v8_is_builtin(stacks->interpreter, merge->native[i].address) &&
			      i + 1 < merge->count && is_v8s(stacks, &merge->native[i + 1]);
	while (stacks->next < stacks->head.count) {
		size_t at = stacks->native;

		if (!frame_at(stacks, stacks->next).name) {
			stacks->next++;
			continue;
		}
		while (at < merge->count && !fits(stacks, at))
			at++;
		if (at == merge->count && !merge->is_cut)
			return false;
		/* The unwinder cannot tell whether made code has set up its frame yet. */
		if (!stacks->next && stacks->head.owns_leaf && at == 1)
			stacks->native = 1;
		keep_native(stacks, at);
		if (at == merge->count &&
		    merge->out->items[merge->out->count - 1].image != merge->gap)
			pd_vec_push(merge->out, (struct pd_location){ .image = merge->gap });
		add_run(stacks);
	}
	keep_native(stacks, merge->count);
	return has_builtins || !needs_them;
}

static void merge_frames(const struct pd_interpreter *interpreter, const struct pd_merge *merge)
{
	struct stacks stacks = { merge, interpreter, .next = 0 };
	size_t before = merge->out->count, first = 0;

	if (merge->captured.ptr) {
		memcpy(&stacks.head, merge->captured.ptr, sizeof(stacks.head));
		if (merge_runs(&stacks))
			return;
	}
	merge->out->count = before;
	stacks.native = 0;
	while (first < merge->count && !is_v8s(&stacks, &merge->native[first]))
		first++;
	if (first < merge->count && merge->sample->user_registers.abi) {
		keep_native(&stacks, first + 1);
		pd_vec_push(merge->out, (struct pd_location){ .image = merge->unread });
	}
	keep_native(&stacks, merge->count);
}

static bool may_be_in(struct pd_str path)
{
	return pd_str_starts(pd_str_basename(path), "libnode.") || pd_is_program_name(path);
}

const struct pd_runtime pd_v8 = { PD_JAVASCRIPT, "JavaScript",	may_be_in,
				  pd_v8_examine, pd_v8_capture, .merge = merge_frames };
