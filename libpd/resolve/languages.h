/* Gives a live sample what only its process can tell: the names of its JIT code, and the frames
 * that were read from its runtime. */
#ifndef PD_RESOLVE_LANGUAGES_H
#define PD_RESOLVE_LANGUAGES_H

#include "resolve/stack.h"

/* Follow which processes have a runtime. Call these when a record arrives, so that the CPUs'
 * readers know early, and again in its turn, when `process` is not NULL. For a fork that is the
 * child. */
void pd_languages_map(struct pd_machine *machine, struct pd_process *process,
		      struct pd_object *object, const struct pd_perf_mmap *mmap, uint64_t time);
void pd_languages_fork(struct pd_machine *machine, struct pd_process *process,
		       const struct pd_perf_task *fork, uint64_t time);
void pd_languages_end(struct pd_machine *machine, pid_t pid, uint64_t time);

/* Let the runtime of the builder's process help to unwind a sample, if it can. */
void pd_languages_prepare(struct pd_stack_builder *builder, const struct pd_perf_sample *sample,
			  struct pd_unwind_input *input);

/* Change the builder's frames. */
void pd_languages_add(struct pd_stack_builder *builder, struct pd_resolved *sample);

#endif
