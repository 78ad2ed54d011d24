/* Names for frames in the kernel and its modules. */
#ifndef PD_SYMBOLS_KERNEL_H
#define PD_SYMBOLS_KERNEL_H

#include "elf/build_id.h"
#include "symbols/lookup.h"

/* What the offsets of [kernel] frames count from, as the kernelbase= field says. */
enum kernel_base {
	BASE_TEXT,
	BASE_STEXT,
	BASE_NONE,
	BASE_OTHER
};

enum kernel_base kernel_base_parse(struct pd_str field);

struct kernel;

/* Reads the files of --kallsyms and --vmlinux, and exits if they will not do. */
struct kernel *kernel_new(const struct settings *settings);

struct kernel_address {
	const char *object; /* "[kernel]" or "[module:NAME]" */
	const struct pd_build_id *id;
	enum kernel_base base;
	uint64_t offset;
};

/* Unless told to wait, the answer may be LATER. */
enum outcome kernel_answer(struct kernel *kernel, const struct kernel_address *at, bool wait,
			   const struct answer *answer);

#endif
