/* This machine's kernel. It takes some 50 ms to print its symbols, so a thread reads them. */
#ifndef PD_SYMBOLS_RUNNING_KERNEL_H
#define PD_SYMBOLS_RUNNING_KERNEL_H

#include <pthread.h>
#include <stdatomic.h>

#include "elf/build_id.h"
#include "symbols/kernel_list.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

/* All zeroes to start. */
struct pd_running_kernel {
	struct pd_kernel_list symbols;
	pthread_t reader;
	bool started, joinable;
	atomic_bool done;
};

/* Whether this build of a module, or with no name that of the kernel, is the one that runs here. */
bool pd_running_kernel_has(struct pd_str module, const struct pd_build_id *id);

/* NULL while they are still being read, unless told to wait. The first call starts the reading. */
const struct pd_kernel_list *pd_running_kernel_symbols(struct pd_running_kernel *kernel, bool wait);

/* Read them again, for a module that was loaded since. */
void pd_running_kernel_reread(struct pd_running_kernel *kernel);

#endif
