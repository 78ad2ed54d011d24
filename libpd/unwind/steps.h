/* The ways from the last level of a walk to its caller, other than by a rule's offsets. */
#ifndef PD_UNWIND_STEPS_H
#define PD_UNWIND_STEPS_H

#include "unwind/walk.h"

/* By the offsets in the rule of `here`, which is the last level. */
bool pd_step_by_offsets(struct pd_walk *walk, struct pd_level *here, struct pd_level *caller);

/* Each fills in the pc, sp and fp of the caller. The second is for code that has no rule. */
bool pd_step_by_dwarf(struct pd_walk *walk, struct pd_level *caller);
bool pd_step_by_guess(struct pd_walk *walk, struct pd_level *caller);

/* Make each guessed link either proven or a gap. */
void pd_settle_guesses(struct pd_walk *walk);

/* Go on along the kernel's chain of frame pointers, from the entry at an index. PD_STEPPED means
 * that the chain ran out. */
enum pd_step pd_follow_chain(struct pd_walk *walk, size_t index);

/* The index of the entry that the kernel took from the last level's frame record; 0 if none. */
size_t pd_join_chain(struct pd_walk *walk);

#endif
