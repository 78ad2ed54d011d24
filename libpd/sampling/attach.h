/* Opens the plan's events on its tasks and CPUs, and turns them on and off. */
#ifndef PD_SAMPLING_ATTACH_H
#define PD_SAMPLING_ATTACH_H

#include "sampling/rings.h"

/* Open them all, disabled, and send their records to the rings.
 * Sets *duplicated if a thread may have inherited events as well as being given its own. */
int pd_attach_all(struct pd_plan *plan, const struct pd_rings *rings, pid_t workload,
		  bool *duplicated, struct pd_error *err);

/* After EMFILE, with the events closed: say how many descriptors the plan needs. Returns -1. */
int pd_attach_fail_descriptors(const struct pd_plan *plan, struct pd_error *err);

/* Enable the tracker, or all the others. What is to be enabled by exec is left to that. */
void pd_attach_enable(const struct pd_plan *plan, bool tracker);
void pd_attach_disable(const struct pd_plan *plan);

/* The samples that found their ring full, by the kernel's own count; 0 before Linux 6.0. */
uint64_t pd_attach_count_lost(const struct pd_plan *plan);

void pd_attach_close(struct pd_plan *plan);

#endif
