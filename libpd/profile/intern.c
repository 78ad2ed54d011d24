#include "profile/intern.h"

#include <ctype.h>

enum {
	BYTES_PER_STACK = 128,
	BYTES_PER_FRAME = 384
};

static struct pd_str copy(struct pd_stacks *stacks, const char *start, const char *end)
{
	size_t len = (size_t)(end - start);

	return (struct pd_str){ pd_arena_copy(&stacks->arena, start, len), len };
}

static bool is_source_line(struct pd_str text)
{
	const char *colon = memrchr(text.ptr, ':', text.len);
	uint64_t line;

	return colon && pd_str_to_u64(pd_str_between(colon + 1, text.ptr + text.len), &line);
}

/* [object`]function[`file:line], where .NET's "List`1" is all one name. */
static void split_frame(struct pd_stacks *stacks, struct pd_frame *frame)
{
	const char *start = frame->function.ptr, *end = start + frame->function.len;
	const char *backtick = memrchr(start, '`', frame->function.len);

	if (!backtick)
		return;
	if (backtick > start && is_source_line(pd_str_between(backtick + 1, end))) {
		frame->source = copy(stacks, backtick + 1, end);
		end = backtick;
	}
	backtick = memchr(start, '`', (size_t)(end - start));
	if (backtick && backtick > start && backtick + 1 < end &&
	    !isdigit((unsigned char)backtick[1])) {
		frame->object = copy(stacks, start, backtick);
		start = backtick + 1;
	}
	frame->function = copy(stacks, start, end);
}

uint32_t pd_intern_stack(struct pd_stacks *stacks, const struct pd_sample *sample, size_t *bytes)
{
	size_t known_stacks = stacks->stacks.count, known_frames = stacks->frames.count, taken;
	uint32_t id = pd_stacks_add(stacks, sample);

	if (id < known_stacks)
		return id;
	taken = BYTES_PER_STACK + 2 * stacks->stacks.items[id].depth * sizeof(uint32_t);
	for (size_t i = known_frames; i < stacks->frames.count; i++) {
		taken += BYTES_PER_FRAME + stacks->frames.items[i].function.len;
		if (sample->format == PD_FORMAT_FOLDED)
			split_frame(stacks, &stacks->frames.items[i]);
	}
	if (bytes)
		*bytes += taken;
	return id;
}
