/* A user's extended regular expression for frames. It is tried on the function's name; but one that
 * holds a backtick or the start of a mark ("_\[") is tried on the whole frame, spelled
 * object`function`file:line_[k]. */
#ifndef PD_PROFILE_PATTERN_H
#define PD_PROFILE_PATTERN_H

#include <regex.h>

#include "base/error.h"
#include "profile/stacks.h"

struct pd_pattern {
	regex_t regex;
	bool whole_frame;
	struct pd_buf spelling;
};

/* 0, or -1 with nothing to release. */
int pd_pattern_compile(struct pd_pattern *pattern, const char *text, bool ignore_case,
		       struct pd_error *err);
bool pd_pattern_matches(struct pd_pattern *pattern, const struct pd_frame *frame);
void pd_pattern_release(struct pd_pattern *pattern);

#endif
