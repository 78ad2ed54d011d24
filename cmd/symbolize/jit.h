/* Names for [jit] frames, from the jitdump or the perf map of the sample's process. */
#ifndef SYMBOLIZE_JIT_H
#define SYMBOLIZE_JIT_H

#include "symbols/lookup.h"
#include "text/sample.h"

struct jit;

struct jit *jit_new(const struct pd_naming *settings);

/* Call when more input has come or time has passed: the files may have grown too. */
void jit_files_may_have_changed(struct jit *jit);

/* Call before the frames of each sample. */
void jit_begin_sample(struct jit *jit, const struct pd_sample *sample);

/* With `patient`, the answer is PD_LATER if the name may still be in the process's buffer. Once
 * that has been given up on, it is not waited for again. */
enum pd_outcome jit_answer(struct jit *jit, uint64_t address, bool patient,
			   const struct pd_answer *answer);

#endif
