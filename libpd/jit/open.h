/* The files in which a JIT compiler names its code lie in /tmp, where anyone can forge one. */
#ifndef PD_JIT_OPEN_H
#define PD_JIT_OPEN_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

#define PD_UNKNOWN_UID ((uid_t)-1)

enum {
	PD_LARGEST_JIT_FILE = 1 << 30
};

/* Open a perf map or a jitdump for reading, if it is a regular file that belongs to the profiled
 * process's user, the current user or root, or if forced. Returns the descriptor, or -1 with *err
 * and errno set: ENOENT if it is not there, EPERM if it is another user's, EFBIG past the limit. */
int pd_jit_open(const char *path, uid_t process_uid, bool force, struct pd_error *err);

#endif
