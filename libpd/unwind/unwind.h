/* Turns a thread's registers, a copy of its stack and the kernel's chain of frame pointers into its
 * callers. A caller is given only if a table, the instructions or the stack itself bear it out. */
#ifndef PD_UNWIND_UNWIND_H
#define PD_UNWIND_UNWIND_H

#include "elf/object.h"
#include "unwind/arch.h"
#include "unwind/cut.h"

/* The caller's own account of what is mapped. The unwinder only compares them. */
struct pd_image;

struct pd_location {
	uint64_t address; /* as a kernel's call chain would have it: a return address is whole */
	uint64_t offset;  /* in the image, as the stream has it: a return address less 1 */
	const struct pd_image *image;
};

typedef PD_VEC(struct pd_location) pd_locations;

/* One executable mapping. */
struct pd_code {
	uint64_t start, end;
	uint64_t offset; /* in the image, of start */
	const struct pd_image *image;
	struct pd_object *object; /* NULL if there is no file to look for */
	bool is_file, is_vdso;
};

/* What the frame pointer holds in a frame. */
enum pd_frame_pointer {
	PD_FP_OWN,     /* the address of this frame's record */
	PD_FP_CALLERS, /* it is as some caller left it */
	PD_FP_REUSED,  /* it is an ordinary register here */
	PD_FP_UNSEEN   /* pd cannot see the code, and takes the chain's word for it */
};

struct pd_walk;
struct pd_level;

/* For a runtime that knows the frames of its anonymous code. See walk.h. */
struct pd_jit_steps {
	/* From the walk's last level. */
	bool (*step)(void *state, struct pd_walk *walk, struct pd_level *caller);
	enum pd_frame_pointer (*frame_pointer)(void *state, const struct pd_level *level);
};

/* The user-mode part of a sample. Nothing needs to be aligned. */
struct pd_unwind_input {
	enum pd_arch arch;
	uint64_t register_mask; /* sample_regs_user; 0 if there are none */
	const void *registers;	/* 64 bits in host order for each bit of the mask */
	bool has_copy;		/* one was asked for */
	const void *stack;	/* from the stack pointer up */
	size_t stack_size;	/* the bytes that the kernel filled */
	bool stack_full;	/* it filled all that it was asked for, so there may be more */

	/* Part of a stack that the thread has left for this one, as it was then; or empty. */
	struct pd_str other_stack;
	uint64_t other_start;

	/* The user part of the kernel's chain, if any: the sampled address first, no markers. */
	const uint64_t *chain;
	size_t chain_count;
	bool chain_full; /* the whole chain reached the kernel's limit */

	/* False if the address is in no executable mapping of the process. */
	bool (*find_code)(void *context, uint64_t address, struct pd_code *code);
	void *context;
	const struct pd_jit_steps *jit; /* or NULL */
	void *jit_state;
	const struct pd_image *gap; /* for a location that stands for callers that may be missing */
};

/* Keeps the rules that it works out by object and offset, so all processes share them. It is for
 * the objects of one set, which must outlive it. */
struct pd_unwinder;

struct pd_unwinder *pd_unwinder_new(void);
/* Keep its new rules in the store, for later runs. */
void pd_unwinder_save(struct pd_unwinder *unwinder);
/* Call before an object's files are closed. */
void pd_unwinder_forget(struct pd_unwinder *unwinder, const struct pd_object *object);
void pd_unwinder_free(struct pd_unwinder *unwinder);

/* Append the frames, leaf first, and say why the root is not among them. There are none for another
 * processor, or if the sampled address is not known or is in no mapping. */
enum pd_cut pd_unwind(struct pd_unwinder *unwinder, const struct pd_unwind_input *input,
		      pd_locations *frames);

#endif
