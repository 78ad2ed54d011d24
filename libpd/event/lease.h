/* A group of probes in tracefs that lasts no longer than this process.
 *
 * The kernel's uprobe and kprobe PMUs would need no cleaning up, but an inherited event of theirs
 * makes fork() and pthread_create() fail in the measured program: the child's copy reads the
 * probe's name from an address in the opener's memory. So probes are defined in tracefs, and go in
 * the first of three ways: when the lease ends; through a detached process, when this one dies; or,
 * if both are killed, when pd-record or pd-stat next runs. A definition that nothing has open
 * changes no code. */
#ifndef PD_EVENT_LEASE_H
#define PD_EVENT_LEASE_H

#include "base/error.h"

struct pd_lease {
	char *tracefs; /* a private mount, if the system has none */
	char *group;
	int control; /* dynamic_events, to which definitions are written */

	int number; /* in the group's name; a lock on that byte of `control` shows it is in use */
	int mount, leash;
};

/* NULL on failure. It forks. */
struct pd_lease *pd_lease_take(struct pd_error *err);
void pd_lease_end(struct pd_lease *lease);

/* Remove the probes that no lease holds, if this user may. */
void pd_lease_remove_stale(void);

#endif
