/* Turns the frame lines of perf script samples into stack text. Such text is huge and repeats
 * itself, so each line, and each run of lines, is translated once. */
#ifndef PD_TEXT_SCRIPT_STACKS_H
#define PD_TEXT_SCRIPT_STACKS_H

#include "base/table.h"
#include "text/script/frame.h"

struct pd_script_stack {
	struct pd_str text; /* a null pointer if there is none yet */
	size_t line_count;  /* of its sample; the caller keeps this */
};

/* Zero it, then set the style. */
struct pd_script_stacks {
	struct pd_script_style style;

	bool in_java, has_symbols;    /* whether any frame so far had that column */
	PD_VEC(struct pd_str) frames; /* of the stack under way, leaf first */
	struct pd_digests line_ids, run_ids;
	PD_VEC(struct pd_str) by_line;
	PD_VEC(struct pd_script_stack) by_run;
	struct pd_strings texts;
	struct pd_buf scratch;
	size_t held_bytes;
};

/* Start a stack. This outdates all that was returned before. */
void pd_script_stacks_begin(struct pd_script_stacks *stacks, bool in_java);
/* Where the stack for a run of lines is remembered. The caller fills an empty place. */
struct pd_script_stack *pd_script_stacks_place(struct pd_script_stacks *stacks, struct pd_str run);
/* Add the caller of what was added so far. False if the line is no frame. */
bool pd_script_stacks_add_line(struct pd_script_stacks *stacks, struct pd_str line);
/* The text of the stack under way, root first. */
struct pd_str pd_script_stacks_finish(struct pd_script_stacks *stacks);
void pd_script_stacks_release(struct pd_script_stacks *stacks);

#endif
