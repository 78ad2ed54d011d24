/* Whether every run can be believed. */
#ifndef DIFF_SOUNDNESS_H
#define DIFF_SOUNDNESS_H

#include "cmd/diff/comparison.h"

/* The first run that was cut short, lost many samples, or lacks names that the other side has; or
 * NULL. *why then ends a sentence that starts with the run's name. */
const struct run *find_unsound_run(const struct comparison *comparison, const char **why);

#endif
