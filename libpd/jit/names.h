/* The names in one process's jitdump and perf map, which may grow while they are read.
 *
 * A perf map has no times. The recorder, which watches it grow, gives each line the interval in
 * which it appeared. Any later reader has only the addresses that the map gives one name. */
#ifndef PD_JIT_NAMES_H
#define PD_JIT_NAMES_H

#include <sys/stat.h>

#include "jit/jitdump.h"
#include "jit/open.h"
#include "jit/perf_map.h"

struct pd_jit_file {
	char *path; /* malloced; NULL if the process has no such file */
	int fd;
	bool open, refused;
	struct stat status; /* when last looked at */
};

/* Set the first part and the files' paths, and zero the rest. */
struct pd_jit_names {
	uid_t uid;	  /* the process's, or PD_UNKNOWN_UID */
	uint64_t started; /* when its program did, in nanoseconds of CLOCK_REALTIME; or 0 */
	bool force;	  /* accept files of any owner and age */
	bool no_links;
	bool watched; /* the process runs now, and sample times are this machine's */
	pd_warn_fn warn;
	struct pd_jit_file map_file, dump_file;

	struct pd_jitdump dump;
	struct pd_perf_map map;
	bool map_is_stale;     /* it is older than the process */
	bool map_is_rewritten; /* and not watched, so it names nothing */
	uint64_t looked;       /* when the last update began */

	/* If watched: the map as it was before it was last rewritten, and when that was. */
	struct pd_code_log former;
	uint64_t former_from;
	struct pd_interval rewritten;
};

/* Open the files if they have appeared, and read on. True if either has changed: names that were
 * found before are then no longer valid. */
bool pd_jit_names_update(struct pd_jit_names *names);

/* The name of the code at an address, at a time in CLOCK_MONOTONIC or at PD_UNKNOWN_TIME. Some
 * runtimes log code long after it starts to run, which is accepted with `or_later`. */
enum pd_jit_match pd_jit_names_find(const struct pd_jit_names *names, uint64_t address,
				    uint64_t time, bool or_later, struct pd_str *name);

void pd_jit_names_release(struct pd_jit_names *names);

#endif
