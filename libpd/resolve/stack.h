/* The third step: makes one stack of a sample's call chain, stack copy and branch records. */
#ifndef PD_RESOLVE_STACK_H
#define PD_RESOLVE_STACK_H

#include "resolve/machine.h"
#include "resolve/repeats.h"

struct pd_stack_builder {
	struct pd_machine *machine;
	struct pd_unwinder *unwinder;
	enum pd_arch arch;
	/* The kernel's limit on a chain, where the attr does not give it. */
	uint64_t assumed_limit;
	bool limit_was_passed;
	struct pd_repeats repeats;
	bool may_repeat; /* the caller sets it if it will not use `frames`, which a repeat leaves
			    empty */

	/* Of the latest sample. */
	struct pd_str captured; /* from its runtime, or a null ptr; the caller sets it first */
	struct pd_process *process;
	const struct pd_mapping *recent; /* the last of its mappings that was hit */
	pd_locations frames, spare_frames;
	PD_VEC(uint64_t) user_chain;
	bool in_kernel_image; /* some frame is */
	struct pd_jit *jit;   /* the process's, if some frame is in anonymous code */
	bool has_jit_frames;  /* named or not */
	bool jit_is_reused;   /* such a frame had several names, and must get none */
};

void pd_stack_builder_init(struct pd_stack_builder *builder, struct pd_machine *machine);

/* Set the frames, depths and cut of *resolved, valid until the next call. `deferred` is the rest of
 * a chain that ends in a cookie, or NULL. */
void pd_stack_build(struct pd_stack_builder *builder, struct pd_process *process,
		    const struct pd_words *deferred, struct pd_resolved *resolved);

/* Where a user's address is, in the latest sample's process. `inside` is within the instruction. */
struct pd_location pd_stack_locate(struct pd_stack_builder *builder, uint64_t address,
				   uint64_t inside);

void pd_stack_builder_release(struct pd_stack_builder *builder);

#endif
