/* One frame of perf script text, "ADDRESS SYMBOL+OFFSET (OBJECT)", translated to the named frames
 * of a sample stream under the naming rules in pd-fold(1). */
#ifndef PD_TEXT_SCRIPT_FRAME_H
#define PD_TEXT_SCRIPT_FRAME_H

#include "base/buf.h"

/* All zeroes suits a view. pd-fold sets these to follow stackcollapse-perf.pl's flags. */
struct pd_script_style {
	bool addresses; /* an unnamed frame keeps its address: "[libc.so.6 <7f01a2>]" */
	bool no_kernel_marks, no_jit_marks, no_inlined_marks;
};

struct pd_script_frame {
	struct pd_str address, symbol, object; /* the last two may be empty */
};

bool pd_script_frame_parse(struct pd_str line, struct pd_script_frame *frame);

/* Find the frame that ends the one line of a sample with no call chain. */
bool pd_script_frame_find(struct pd_str rest_of_header, struct pd_script_frame *frame);

/* Append one frame, or several joined by ';' for a JIT symbol such as "outer->inlined". */
void pd_script_frame_add(struct pd_buf *out, const struct pd_script_frame *frame, bool in_java,
			 const struct pd_script_style *style);

#endif
