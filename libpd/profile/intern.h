/* How the views number their stacks. */
#ifndef PD_PROFILE_INTERN_H
#define PD_PROFILE_INTERN_H

#include "profile/stacks.h"

enum {
	/* For views that keep stacks only to save parsing them again: when to forget them all. */
	PD_MAX_CACHED_BYTES = 16 << 20
};

/* pd_stacks_add, except that a folded frame gets back the object and the source line that pd-fold
 * wrote into its name. Unless `bytes` is NULL, it grows by about the memory that was taken. */
uint32_t pd_intern_stack(struct pd_stacks *stacks, const struct pd_sample *sample, size_t *bytes);

#endif
