/* What a language must provide to have its frames read from running processes. Each has a folder,
 * and a line in processes.c. */
#ifndef PD_RUNTIME_RUNTIME_H
#define PD_RUNTIME_RUNTIME_H

#include "runtime/binary.h"
#include "runtime/capture.h"
#include "text/known.h"
#include "unwind/unwind.h"

/* A runtime as one process has it loaded. It never changes, and forked children share it. */
struct pd_interpreter {
	const struct pd_runtime *runtime;
	const void *layout; /* from `examine` */
	uint64_t bias;	    /* from the file's addresses to the process's */
	uint64_t mapped;    /* the time of that */
	/* Further mappings of parts of its code, such as V8 makes of its builtins; the latest
	 * first. */
	struct pd_range copies[16];
};

/* One sample's user stack, while a language's frames are put into it. */
struct pd_merge {
	const struct pd_perf_sample *sample;
	const struct pd_location *native; /* leaf first */
	size_t count;
	bool is_cut;
	struct pd_str captured; /* a null ptr if the thread could not be read in time */

	void *state; /* from `begin` */

	pd_locations *out;
	const struct pd_image *gap, *unread;
	/* The image for a frame whose address is 0 and whose offset is its line. */
	const struct pd_image *(*image_of)(void *context, const struct pd_known_code *code);
	/* Whether an image is anonymous code, named or not. */
	bool (*is_jit)(const struct pd_image *image);
	void *context;
};

struct pd_runtime {
	enum pd_language language;
	const char *name;

	/* Whether a file of this name is worth examining. */
	bool (*may_be_in)(struct pd_str path);
	/* What the others need to know of a file, for free(). NULL with the code ENOENT if it does
	 * not hold this runtime, and with a message if its version cannot be read. */
	void *(*examine)(const struct pd_elf *file, struct pd_error *err);
	/* Copy from the process what a sampled thread is doing. See capture.h for its limits. */
	bool (*capture)(const struct pd_interpreter *interpreter, struct pd_capture *capture);
	/* Later, append the whole stack to merge->out, leaf first. */
	void (*merge)(const struct pd_interpreter *interpreter, const struct pd_merge *merge);
	/* Or else give the unwinder what was captured, before it starts. */
	void (*prepare)(struct pd_str captured, struct pd_unwind_input *input);

	/* In place of `capture`, for a runtime whose frames can be unwound from the stack copy.
	 * This comes before each sample of a process. It keeps what it likes in *state, which
	 * starts as NULL, and fails once if the version cannot be read. */
	int (*begin)(const struct pd_interpreter *interpreter, void **state,
		     const struct pd_perf_sample *sample, struct pd_error *err);
	struct pd_jit_steps steps;
	void (*close)(void *state);
};

#endif
