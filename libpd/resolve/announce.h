/* Writes the records of tasks and mappings that a sample needs, just before it and once, from what
 * the resolver knows. So a perf.data can begin at any moment of a recording, and tells nothing of
 * the processes that it has no sample of. */
#ifndef PD_RESOLVE_ANNOUNCE_H
#define PD_RESOLVE_ANNOUNCE_H

#include "resolve/machine.h"

/* All zeroes to start. */
struct pd_announcer {
	/* Those announced. A process has a number, and a thread that of its process at the time. */
	struct pd_map processes, threads, cgroups;
	uintptr_t count;
	struct pd_map kernel; /* its records by address, each malloced */
	bool has_kernel;
};

/* Take a record that is no sample. Returns whether it must be written: a change to something that
 * was announced, or a loss. */
bool pd_announcer_follow(struct pd_announcer *announcer, const struct pd_perf_record *record);

/* Append records for what the sample needs and is not yet announced. */
void pd_announce(struct pd_announcer *announcer, const struct pd_machine *machine,
		 const struct pd_resolved *sample, struct pd_buf *out);

/* What follows must stand alone. */
void pd_announcer_restart(struct pd_announcer *announcer);
void pd_announcer_release(struct pd_announcer *announcer);

#endif
