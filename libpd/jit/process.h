/* The files that name one process's JIT code. In a container they are under another root and
 * another pid. While recording they are watched, so that each address gets the name that it had at
 * the time of its sample. */
#ifndef PD_JIT_PROCESS_H
#define PD_JIT_PROCESS_H

#include "elf/search.h"
#include "jit/names.h"

struct pd_jit;

/* What all processes share. Set the first four and zero the rest; free(watched.items). */
struct pd_jits {
	bool live;
	const struct pd_search *search;
	pd_warn_fn warn;
	uint64_t key; /* if not 0, it is given as the start of every process */

	PD_VEC(struct pd_jit *) watched;
};

/* Make one when a process first maps anonymous code or a jitdump, at that address. Its program
 * began at `started` in CLOCK_MONOTONIC, which is 0 if that was before the recording. */
struct pd_jit *pd_jit_new(struct pd_jits *jits, pid_t pid, uint64_t address, uint64_t started);
/* For a file: its program began no earlier than this wall time, so an older map is not its own. */
void pd_jit_check_age(struct pd_jit *jit, uint64_t earliest);
/* For a child, which has the code that its parent had at that time. */
struct pd_jit *pd_jit_fork(struct pd_jit *parent, pid_t pid, uint64_t time);
/* At exit or exec (`has_ended`), or at the end of the recording. Files that may be gone or replaced
 * by the time that pd-symbolize needs them are saved in the store. */
void pd_jit_free(struct pd_jit *jit, bool has_ended);

/* Whether a mapped path is a jitdump's: ".../jit-PID.dump". */
bool pd_is_jitdump(struct pd_str path);
void pd_jit_set_dump(struct pd_jit *jit, struct pd_str path);

/* While recording: the name at an address, valid until the next call. What is absent may still be
 * written later. */
enum pd_jit_match pd_jit_find(struct pd_jit *jit, uint64_t address, uint64_t time,
			      struct pd_str *name);

/* Look at the maps that are growing. Gives the nanoseconds until the next call is due, or 0. */
uint64_t pd_jits_watch(struct pd_jits *jits);

/* Append the fields by which pd-symbolize finds the files for a sample with unnamed frames. */
void pd_jit_add_fields(struct pd_jit *jit, bool has_monotonic_time, struct pd_buf *out);

/* The name in the store of a process's "map" or "dump", for free(). */
char *pd_jit_store_name(struct pd_str pid, uint64_t started, const char *kind);

/* An archive's JIT files are stored under a key for their recording, in place of a start that is
 * not known. As a time it is long past, so that no file seems older. */
static inline uint64_t pd_jit_key(uint64_t digest)
{
	return digest >> 8 | 1;
}

#endif
