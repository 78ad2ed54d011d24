/* Which processes run a runtime that pd can read. One thread tells it of their mappings as early as
 * it can, and the CPUs' readers look processes up without a lock. */
#ifndef PD_RUNTIME_PROCESSES_H
#define PD_RUNTIME_PROCESSES_H

#include <stdatomic.h>

#include "base/table.h"
#include "elf/object.h"
#include "runtime/runtime.h"

enum {
	PD_PIDS_A_BLOCK = 2048,
	PD_MAX_PIDS = 1 << 22
};

typedef _Atomic(const struct pd_interpreter *) pd_interpreter_slot;

/* Set `warn` and zero the rest. */
struct pd_runtimes {
	pd_warn_fn warn; /* is told once of each runtime that cannot be read */

	atomic_size_t running; /* processes */
	_Atomic(pd_interpreter_slot *) by_pid[PD_MAX_PIDS / PD_PIDS_A_BLOCK];
	struct pd_map files;	    /* by object: what examining it gave */
	struct pd_map interpreters; /* the latest by pid, even if it has ended */
	struct pd_arena arena;
	bool told_of_denial;
};

/* The runtime in an executable mapping, or NULL; it lives until the release. It may be asked again
 * for the same mapping. */
const struct pd_interpreter *pd_runtimes_examine(struct pd_runtimes *runtimes,
						 struct pd_object *object,
						 const struct pd_perf_mmap *mapping, uint64_t time);

/* For the process of a sample that needs it: false, with a message the first time, if its memory
 * may not be read or its runtime is of an unknown version. */
bool pd_runtimes_may_read(struct pd_runtimes *runtimes, const struct pd_interpreter *interpreter,
			  pid_t pid, pid_t tid);

/* What the readers are to take a process for; NULL for none. */
void pd_runtimes_set(struct pd_runtimes *runtimes, pid_t pid,
		     const struct pd_interpreter *interpreter);

static inline const struct pd_interpreter *pd_runtimes_get(struct pd_runtimes *runtimes, pid_t pid)
{
	pd_interpreter_slot *block =
		(uint32_t)pid < PD_MAX_PIDS ? runtimes->by_pid[pid / PD_PIDS_A_BLOCK] : NULL;

	return block ? block[pid % PD_PIDS_A_BLOCK] : NULL;
}

void pd_runtimes_release(struct pd_runtimes *runtimes);

#endif
