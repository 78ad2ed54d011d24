/* The buffers that the kernel writes records into. Each CPU has one for samples, and one for tasks
 * and mappings, so that a flood of samples cannot push those out. */
#ifndef PD_SAMPLING_RINGS_H
#define PD_SAMPLING_RINGS_H

#include "sampling/plan.h"

struct pd_ring {
	int fd; /* of an idle event of the recorder's own, which outlives any task */
	struct perf_event_mmap_page *page; /* NULL if there is no such ring */
};

struct pd_rings {
	PD_VEC(struct pd_ring) all; /* see pd_ring_of */
	size_t bytes, wanted_bytes; /* for samples; they differ if locked memory is short */
};

/* Shortens the plan's stack copies, with a note, if nothing else makes them fit. */
int pd_rings_open(struct pd_rings *rings, struct pd_plan *plan, struct pd_error *err);
/* The kernel reports an overflow with the next record that fits. Have it write one: that of the
 * calling thread, on that CPU, taking the name that it has. */
void pd_ring_report_losses(const struct pd_ring *ring, int cpu);
void pd_rings_close(struct pd_rings *rings);

static inline struct pd_ring *pd_ring_of(const struct pd_rings *rings, int cpu, bool tracks)
{
	return &rings->all.items[2 * cpu + tracks];
}

/* Samples a second on one CPU, of the fastest event. It is high if it cannot be known. */
uint64_t pd_highest_rate(const struct pd_plan *plan);

#endif
