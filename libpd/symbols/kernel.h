/* Names for frames in the kernel and its modules. */
#ifndef PD_SYMBOLS_KERNEL_H
#define PD_SYMBOLS_KERNEL_H

#include "elf/build_id.h"
#include "symbols/lookup.h"

/* What the offsets of [kernel] frames count from, as the kernelbase= field says. */
enum pd_kernel_base {
	PD_BASE_TEXT,
	PD_BASE_STEXT,
	PD_BASE_NONE,
	PD_BASE_OTHER
};

enum pd_kernel_base pd_kernel_base_parse(struct pd_str field);

struct pd_kernel_names;

/* Reads the files of --kallsyms and --vmlinux, and fails if they will not do. The result lasts
 * until the exit. */
struct pd_kernel_names *pd_kernel_names_new(const struct pd_naming *settings, struct pd_error *err);

struct pd_kernel_address {
	const char *object; /* "[kernel]" or "[module:NAME]" */
	const struct pd_build_id *id;
	enum pd_kernel_base base;
	uint64_t offset;
};

/* Unless told to wait, the answer may be PD_LATER. */
enum pd_outcome pd_kernel_names_answer(struct pd_kernel_names *kernel,
				       const struct pd_kernel_address *at, bool wait,
				       const struct pd_answer *answer);

/* Append "function+0x10", or the bare name at its start; false if there is none. It may wait. */
bool pd_kernel_names_locate(struct pd_kernel_names *kernel, const struct pd_kernel_address *at,
			    struct pd_buf *out);

/* Keep the running kernel's functions in the store. */
void pd_kernel_names_save(struct pd_kernel_names *kernel);

#endif
