/* Perf maps: the "START SIZE NAME" lines in which a JIT compiler names its code. */
#ifndef PD_JIT_PERF_MAP_H
#define PD_JIT_PERF_MAP_H

#include <sys/types.h>

#include "base/error.h"
#include "base/str.h"

#define PD_UNKNOWN_UID ((uid_t)-1)

enum {
	PD_LARGEST_JIT_FILE = 1 << 30
};

/* Open a perf map or a jitdump for reading, if it is a regular file that belongs to the profiled
 * process's user, the current user or root, or if forced. Returns the descriptor, or -1 with *err
 * and errno set: ENOENT if it is not there, EPERM if it is another user's, EFBIG past the limit. */
int pd_jit_open(const char *path, uid_t process_uid, bool force, struct pd_error *err);

struct pd_jit_symbol {
	uint64_t start, size;
	struct pd_str name;
};

struct pd_perf_map;

/* Takes over the descriptor. The path is for messages; skipped lines go to warn, unless NULL. */
struct pd_perf_map *pd_perf_map_new(int fd, const char *path, pd_warn_fn warn);
void pd_perf_map_free(struct pd_perf_map *map);

/* The last line that covers the address, valid until the map is freed; or NULL. A map grows while
 * its program runs, so each call first reads what is new. */
const struct pd_jit_symbol *pd_perf_map_find(struct pd_perf_map *map, uint64_t address);

#endif
