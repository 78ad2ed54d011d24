/* The functions that frames belong to. Frames that differ only in their source line, or in being
 * inlined, have one function. */
#ifndef PD_PROFILE_FUNCTIONS_H
#define PD_PROFILE_FUNCTIONS_H

#include "profile/stacks.h"

/* All zeroes is empty. */
struct pd_functions {
	PD_VEC(struct pd_frame) all; /* a function's first frame stands for it */
	PD_VEC(uint32_t) by_frame;

	struct pd_digests ids;
	struct pd_buf key;
};

/* Take in the frames that are new since the last call. The table must outlive the functions. */
void pd_functions_update(struct pd_functions *functions, const struct pd_stacks *stacks);
void pd_functions_release(struct pd_functions *functions);

/* Append the name to show, not yet printable. Where no object tells kernel and JIT code from the
 * rest, as in folded text, the mark stays. */
void pd_add_function_name(struct pd_buf *out, const struct pd_frame *frame);

/* Append that name, printable, and with_object the object after it, unless the name says it all. */
void pd_add_function_label(struct pd_buf *out, const struct pd_frame *frame, bool with_object);

/* False for what stands in for a name: "[libc.so.6]", "[unknown]", "[truncated]". */
bool pd_frame_has_name(const struct pd_frame *frame);

#endif
