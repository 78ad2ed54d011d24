#include "detection.h"

#include "cli/output.h"

void detection_count(struct detection *detection, const struct pd_sample *sample, const char *file)
{
	if (sample->two_counts)
		detection->with_two_counts++;
	else if (!detection->with_one++)
		detection->first_with_one = pd_format("%s:%zu", file, sample->line);
}

void detection_remember(struct detection *detection, const struct pd_sample *sample, uint32_t entry)
{
	size_t start = sample->stack_before_counts.len;
	const char *first_count = pd_arena_copy(&detection->arena, sample->stack.ptr + start,
						sample->stack.len - start);

	pd_vec_push(&detection->lines,
		    (struct remembered_line){ sample->weight, first_count, entry });
}

struct pd_sample detection_recall(const struct detection *detection, size_t index,
				  const struct pd_profile *profile, struct pd_buf *text)
{
	const struct remembered_line *line = &detection->lines.items[index];
	struct pd_stack stack = pd_entry_stack(profile, line->entry);
	const struct pd_str none = PD_STR("-");

	text->len = 0;
	for (uint32_t i = 0; i < stack.depth; i++) {
		const struct pd_frame *frame = &profile->stacks.frames.items[stack.frames[i]];

		pd_buf_add_text(text, i ? ";" : "");
		pd_add_frame_text(text, frame, true);
		pd_buf_add_text(text, pd_mark_text(frame->mark));
	}
	pd_buf_add_text(text, line->first_count);
	return (struct pd_sample){ .format = PD_FORMAT_FOLDED,
				   .time = none,
				   .comm = none,
				   .pid = none,
				   .tid = none,
				   .stack = pd_buf_str(text),
				   .event_id = profile->entries.items[line->entry].event,
				   .weight = line->weight };
}

void detection_report(const struct detection *detection)
{
	if (!detection->with_two_counts)
		return;
	if (!detection->with_one)
		pd_warn("every line has two counts, so the graph is differential; --no-diff reads the first as part of a name");
	else if (detection->with_two_counts >= 4 * detection->with_one)
		pd_warn("%s: one count where most lines have two, so the graph is not differential; choose with --diff or --no-diff",
			detection->first_with_one);
}

void detection_release(struct detection *detection)
{
	free(detection->lines.items);
	pd_arena_release(&detection->arena);
	free(detection->first_with_one);
}
