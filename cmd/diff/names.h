/* Which frames of two profiles are the same function, however their tools spelled it. */
#ifndef DIFF_NAMES_H
#define DIFF_NAMES_H

#include "profile/stacks.h"

struct spelling {
	struct pd_str
		text; /* for --folded: without the mark, and a folded frame as it was written */
	enum pd_mark mark;
	bool is_fragment; /* a part that the compiler split off: .part.0, .cold */
};

/* All zeroes is empty. Functions are numbered from 0 in the order first seen. */
struct names {
	bool exact;	/* match equal spellings only */
	bool strip_hex; /* spell every 0x1f2e as 0x... */

	PD_VEC(uint32_t) function_by_frame;
	PD_VEC(struct spelling) spelling_by_frame;
	PD_VEC(struct pd_str) shown; /* by function: the short form of its first spelling */

	PD_VEC(bool) is_system; /* by function: it is the kernel's, or the C or C++ library's */
	struct pd_strings keys;
	struct pd_arena arena;
	struct pd_buf text, decoded, name, key;
};

/* Match the frames that the table has gained since the last call. */
void names_update(struct names *names, const struct pd_stacks *stacks);

void names_release(struct names *names);

#endif
