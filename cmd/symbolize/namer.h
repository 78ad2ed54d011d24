/* Turns a sample with raw frames into its named line. */
#ifndef SYMBOLIZE_NAMER_H
#define SYMBOLIZE_NAMER_H

#include "jit.h"
#include "missing.h"
#include "symbols/files.h"
#include "symbols/stack_cache.h"

struct namer {
	const struct pd_naming *settings;
	struct pd_stack_cache frames;
	struct pd_files files;
	struct pd_kernel_names *kernel;
	struct jit *jit;
	struct missing missing;

	PD_VEC(struct pd_reason *) found; /* on the stack being written */
	struct pd_reason *last_cut;
	struct pd_buf scratch;
	bool was_named, has_lines; /* of the input, with --lines */
};

void namer_init(struct namer *namer, const struct pd_naming *settings);

/* The sample's stack, which lives until the frames are trimmed. */
struct pd_cached_stack *namer_stack_of(struct namer *namer, const struct pd_sample *sample);

/* Append the sample's line with that stack in place of its own, and count its reasons. With
 * `patient`, if some name is not to be had yet, do neither and return false. */
bool namer_write(struct namer *namer, const struct pd_sample *sample, struct pd_cached_stack *stack,
		 bool patient, struct pd_buf *out);

/* Do the work for a stack that is to be written later. */
void namer_prepare(struct namer *namer, struct pd_cached_stack *stack);

/* Call when more input has come or time has passed: files may have changed. */
void namer_refresh(struct namer *namer);

/* Say so if --lines met frames that were named without it. */
void namer_warn(const struct namer *namer);

#endif
