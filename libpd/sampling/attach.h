/* Opens the plan's events on its tasks and CPUs, and turns them on and off. */
#ifndef PD_SAMPLING_ATTACH_H
#define PD_SAMPLING_ATTACH_H

#include "sampling/rings.h"

/* Open them all, disabled, and send their records to the rings. Returns 0, or -1 with *advice set.
 * Sets *doubled if a thread may have inherited events as well as being given its own. */
int attach_all(struct plan *plan, const struct rings *rings, pid_t workload, bool *doubled,
	       struct pd_advice *advice);

/* Enable the tracker, or all the others. What is to be enabled by exec is left to that. */
void attach_enable(const struct plan *plan, bool tracker);
void attach_disable(const struct plan *plan);

/* The samples that found their ring full, by the kernel's own count; 0 before Linux 6.0. */
uint64_t attach_count_lost(const struct plan *plan);

void attach_close(struct plan *plan);

#endif
