/* Perf maps: the "START SIZE NAME" lines in which a JIT compiler names its code. */
#ifndef PD_JIT_PERF_MAP_H
#define PD_JIT_PERF_MAP_H

#include <sys/types.h>

#include "base/error.h"
#include "jit/code_log.h"

/* All zeroes to start. */
struct pd_perf_map {
	struct pd_code_log log;
	struct pd_code_log last; /* what a last line without a newline says so far */

	off_t offset;
	bool refused; /* the rest is not read */
	size_t line, skipped, last_skipped;
	struct pd_buf unfinished; /* that line */
	struct pd_buf tail;	  /* the last bytes that were read */
};

/* Whether the file still has the last bytes that were read from it. */
bool pd_perf_map_has_only_grown(const struct pd_perf_map *map, int fd);

/* Read what is new, which was written within that interval. `warn` is told of skipped lines. */
void pd_perf_map_read_on(struct pd_perf_map *map, int fd, struct pd_interval written,
			 const char *path, pd_warn_fn warn);

void pd_perf_map_release(struct pd_perf_map *map);

#endif
