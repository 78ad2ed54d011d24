/* Each native call of the evaluator runs one piece of the chain, which goes just above it: where
 * Python's own perf trampolines stand. */
#include "runtime/python/python.h"

struct chain {
	const struct pd_merge *merge;
	size_t next, count;
};

static struct pd_python_frame frame_at(const struct chain *chain, size_t index)
{
	struct pd_python_frame frame;

	memcpy(&frame, chain->merge->captured.ptr + 4 + index * sizeof(frame), sizeof(frame));
	return frame;
}

static struct pd_str string_at(const struct chain *chain, uint16_t offset)
{
	const char *at = chain->merge->captured.ptr + offset;

	return (struct pd_str){ at + 2, pd_load_u16(at, false) };
}

static void add_piece(struct chain *chain)
{
	const struct pd_merge *merge = chain->merge;
	struct pd_python_frame frame = { 0 }, before = { 0 };
	const struct pd_image *image = NULL;

	while (chain->next < chain->count && !frame.is_entry) {
		frame = frame_at(chain, chain->next++);
		if (!frame.name)
			continue;
		if (frame.name != before.name || frame.file != before.file)
			image = merge->image_of(
				merge->context,
				&(struct pd_known_code){ PD_PYTHON, string_at(chain, frame.name),
							 string_at(chain, frame.file) });
		pd_vec_push(merge->out, (struct pd_location){ 0, frame.line, image });
		before = frame;
	}
}

static size_t count_pieces(const struct chain *chain)
{
	size_t pieces = 0;

	for (size_t i = 0; i < chain->count; i++)
		pieces += frame_at(chain, i).is_entry || i + 1 == chain->count;
	return pieces;
}

static bool is_evaluator(const struct pd_interpreter *interpreter, const struct pd_location *frame)
{
	const struct pd_python_layout *layout = interpreter->layout;
	uint64_t address =
		frame->address - (frame->address - frame->offset) % 2 - interpreter->bias;

	for (size_t i = 0; i < PD_COUNT(layout->evaluator); i++)
		if (address - layout->evaluator[i].start < layout->evaluator[i].size)
			return true;
	return false;
}

static bool is_trampoline(const struct pd_interpreter *interpreter, const struct pd_merge *merge,
			  size_t index)
{
	return index && index < merge->count && merge->is_jit(merge->native[index].image) &&
	       is_evaluator(interpreter, &merge->native[index - 1]);
}

/* Trampolines name the frames even so. */
static void mark_unread(const struct pd_interpreter *interpreter, const struct pd_merge *merge,
			bool is_whole)
{
	bool placed = false;

	for (size_t i = 0; i < merge->count; i++) {
		pd_vec_push(merge->out, merge->native[i]);
		if (placed || !is_evaluator(interpreter, &merge->native[i]))
			continue;
		placed = true;
		if (!is_trampoline(interpreter, merge, i + 1))
			pd_vec_push(merge->out, (struct pd_location){ .image = merge->unread });
	}
	if (!placed && !is_whole)
		pd_vec_push(merge->out, (struct pd_location){ .image = merge->unread });
}

/* Pieces whose evaluators the unwinder did not reach go where those are missing. */
static void add_surplus(struct chain *chain, size_t *surplus)
{
	const struct pd_merge *merge = chain->merge;
	struct pd_location gap = { .image = merge->gap };

	if (merge->out->items[merge->out->count - 1].image != merge->gap)
		pd_vec_push(merge->out, gap);
	for (; *surplus; --*surplus)
		add_piece(chain);
}

static void merge_frames(const struct pd_interpreter *interpreter, const struct pd_merge *merge)
{
	struct chain chain = { merge, 0,
			       merge->captured.len ? pd_load_u32(merge->captured.ptr, false) : 0 };
	size_t pieces = count_pieces(&chain), evaluators = 0, surplus;
	bool is_whole = !merge->is_cut, is_starting;

	for (size_t i = 0; i < merge->count; i++) {
		evaluators += is_evaluator(interpreter, &merge->native[i]);
		is_whole &= merge->native[i].image != merge->gap;
	}
	/* At its very start and end, an evaluator has no piece. */
	is_starting = evaluators > pieces &&
		      (evaluators == pieces + 1 || is_evaluator(interpreter, merge->native));
	surplus = pieces - PD_MIN(pieces, evaluators);
	if (!merge->captured.ptr || (is_whole && surplus) || (!pieces && evaluators > 1)) {
		mark_unread(interpreter, merge, is_whole);
		return;
	}
	for (size_t i = 0; i < merge->count; i++) {
		const struct pd_location *frame = &merge->native[i];

		if (is_trampoline(interpreter, merge, i))
			continue;
		pd_vec_push(merge->out, *frame);
		if (frame->image == merge->gap && surplus && !merge->is_cut) {
			add_surplus(&chain, &surplus);
			pd_vec_push(merge->out, *frame);
		} else if (is_evaluator(interpreter, frame)) {
			if (!is_starting)
				add_piece(&chain);
			is_starting = false;
		}
	}
	if (surplus)
		add_surplus(&chain, &surplus);
}

/* Programs that embed Python have any name, but libraries that do not are many. */
static bool may_be_in(struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);

	return pd_str_starts(name, "libpython") || !memmem(name.ptr, name.len, ".so", 3);
}

const struct pd_runtime pd_python = { PD_PYTHON,	 "Python",	    may_be_in,
				      pd_python_examine, pd_python_capture, .merge = merge_frames };
