/* What pd-grep's patterns make of a stack: whether it matches, and which of its frames stay. */
#ifndef GREP_SHAPE_H
#define GREP_SHAPE_H

#include "profile/pattern.h"
#include "profile/profile.h"

enum role {
	ROLE_FRAME,
	ROLE_ROOT,
	ROLE_HIDE,
	ROLE_ONLY
};

struct rule {
	enum role role;
	const char *text;
	struct pd_pattern pattern;
};

struct shape {
	bool matches;  /* it has a frame that ROLE_FRAME asks for, or none is asked for */
	bool has_root; /* likewise for ROLE_ROOT */
	uint32_t depth, kept_count;
	const uint32_t *kept; /* positions from the root, rising; NULL if all stay */
	uint32_t leaf;	      /* a frame, if depth is not 0 */
};

/* All zeroes leaves every stack as it is. */
struct shaper {
	PD_VEC(struct rule) rules;
	unsigned roles; /* a bit for each that has a rule */
	bool collapse_recursion, language_only;

	struct pd_profile profile; /* for its stacks and functions; it has no entries */
	PD_VEC(unsigned char) roles_by_frame;
	PD_VEC(struct shape) shapes; /* by stack */
	PD_VEC(uint32_t) kept;
	struct pd_arena arena;
};

void shaper_add_rule(struct shaper *shaper, enum role role, const char *text);
/* Call once, after the last rule. Exits on a bad pattern. */
void shaper_compile(struct shaper *shaper, bool ignore_case);

/* The shape, and the frames in shaper->profile.stacks, are valid until the next call. */
struct shape shaper_shape(struct shaper *shaper, const struct pd_sample *sample);

void shaper_release(struct shaper *shaper);

#endif
