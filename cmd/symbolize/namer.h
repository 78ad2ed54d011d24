/* Turns a sample with raw frames into its named line. */
#ifndef SYMBOLIZE_NAMER_H
#define SYMBOLIZE_NAMER_H

#include "jit.h"
#include "missing.h"
#include "symbols/files.h"
#include "symbols/stack_cache.h"

struct namer {
	const struct settings *settings;
	struct frames frames;
	struct files files;
	struct kernel *kernel;
	struct jit *jit;
	struct gaps gaps;

	PD_VEC(struct gap *) found; /* on the stack being written */
	struct pd_buf scratch;
};

void namer_init(struct namer *namer, const struct settings *settings);

/* The sample's stack, which lives until the frames are trimmed. */
struct stack *namer_stack_of(struct namer *namer, const struct pd_sample *sample);

/* Append the sample's line with that stack in place of its own, and count its gaps. With `patient`,
 * if some name is not to be had yet, do neither and return false. */
bool namer_write(struct namer *namer, const struct pd_sample *sample, struct stack *stack,
		 bool patient, struct pd_buf *out);

/* Do the work for a stack that is to be written later. */
void namer_prepare(struct namer *namer, struct stack *stack);

/* Call when more input has come or time has passed: files may have changed. */
void namer_refresh(struct namer *namer);

#endif
