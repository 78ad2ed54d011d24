/* Where one process keeps the files that name its JIT code. In a container they are under another
 * root and another pid, and may vanish with it, so while recording they are copied to the store. */
#ifndef PD_JIT_PROCESS_H
#define PD_JIT_PROCESS_H

#include "elf/search.h"
#include "jit/open.h"

/* The fields for a sample with [jit] frames. */
struct pd_jit_files {
	const char *map;  /* jitmap=; NULL for /tmp/perf-PID.map */
	const char *dump; /* jitdump=; NULL if there is none */
	uid_t uid;	  /* uid=; or PD_UNKNOWN_UID */
};

struct pd_jit;

/* Make one when a process first maps anonymous code or a jitdump, at that address; for a forked
 * child, when it is first needed. It looks at /proc at once. `live` means while recording. */
struct pd_jit *pd_jit_new(pid_t pid, uint64_t address, bool live, const struct pd_search *search);
/* At exit or exec, and at the end of the recording: this completes the copies. */
void pd_jit_free(struct pd_jit *jit);

/* Whether a mapped path is a jitdump's: ".../jit-PID.dump". */
bool pd_is_jitdump(struct pd_str path);
void pd_jit_set_dump(struct pd_jit *jit, struct pd_str path);

/* Call for each sample with [jit] frames, before it is written: this brings the copies up to date.
 * The result lives until the next call. */
const struct pd_jit_files *pd_jit_files(struct pd_jit *jit);

#endif
