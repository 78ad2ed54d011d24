/* Turns a thread's registers and a copy of its stack into its callers. Each frame is stepped over
 * by call-frame information where there is some, else by the frame pointer; where the copy ends,
 * the walk goes on along the chain that the kernel followed. */
#ifndef PD_UNWIND_UNWIND_H
#define PD_UNWIND_UNWIND_H

#include "elf/object.h"
#include "unwind/cut.h"

enum pd_arch {
	PD_ARCH_OTHER,
	PD_ARCH_X86_64,
	PD_ARCH_AARCH64
};

/* From uname's machine, as a recording gives it. */
enum pd_arch pd_arch_named(const char *machine);
/* The sample_regs_user to record with; 0 for PD_ARCH_OTHER. */
uint64_t pd_arch_register_mask(enum pd_arch arch);

/* One executable mapping. */
struct pd_code {
	uint64_t start, end;
	uint64_t offset;	  /* in the file, of start */
	struct pd_object *object; /* NULL for anonymous code */
};

/* The user-mode part of a sample of a 64-bit process. Nothing needs to be aligned. */
struct pd_unwind_input {
	enum pd_arch arch;
	uint64_t register_mask; /* sample_regs_user */
	const void *registers;	/* a word in host order for each bit of the mask */
	const void *stack;	/* from the stack pointer up */
	size_t stack_size;	/* the bytes that the kernel filled */
	bool stack_full;	/* it filled all that it was asked for, so there may be more */

	/* The user part of the kernel's chain, if any: the sampled address first, no markers. */
	const uint64_t *chain;
	size_t chain_count;
	bool chain_full; /* the whole chain reached the kernel's limit */

	/* False if the address is in no executable mapping of the process. */
	bool (*find_code)(void *context, uint64_t address, struct pd_code *code);
	void *context;
};

struct pd_unwound_frame {
	/* Ready to look up: a return address has had 1 taken off, while the sampled address and one
	 * that a signal interrupted have not. For a perf.data call chain, add 1 to all but the
	 * first. */
	uint64_t address;
	struct pd_object *object; /* NULL in anonymous code, or for a first frame in no mapping */
	uint64_t offset;	  /* in the object's file */
};

struct pd_unwound {
	const struct pd_unwound_frame *frames; /* leaf first; valid until the next call */
	size_t count;			       /* 0 if the arch or the registers are not enough */
	enum pd_cut cut;
};

/* Keeps the rules that it works out by object and offset, so all processes share them. It is for
 * the objects of one set, which must outlive it. */
struct pd_unwinder;

struct pd_unwinder *pd_unwinder_new(void);
void pd_unwinder_free(struct pd_unwinder *unwinder);

struct pd_unwound pd_unwind(struct pd_unwinder *unwinder, const struct pd_unwind_input *input);

#endif
