/* The buffers that the kernel writes records into. Each CPU has one for samples, and one for tasks
 * and mappings, which a flood of samples thus cannot push out. */
#ifndef PD_SAMPLING_RINGS_H
#define PD_SAMPLING_RINGS_H

#include "perf/record.h"
#include "sampling/open.h"
#include "sampling/plan.h"

struct pd_ring {
	int fd; /* of an idle event of the recorder's own, which outlives any task */
	int cpu;
	bool tracks;
	struct perf_event_mmap_page *page;
	uint64_t head, tail;
	bool was_full; /* or nearly, when it last had anything */
};

struct pd_rings {
	PD_VEC(struct pd_ring) all; /* those for samples come first */
	size_t sample_rings;	    /* how many those are */
	size_t sample_ring_bytes;   /* less than wanted_bytes if locked memory is short */
	size_t wanted_bytes;
	char joined[PD_LONGEST_RECORD]; /* a record that wrapped round the end */
};

/* May shorten the plan's stack copies to suit. */
int pd_rings_open(struct pd_rings *rings, struct pd_plan *plan, struct pd_error *err);
void pd_rings_close(struct pd_rings *rings);

/* The descriptor for PERF_EVENT_IOC_SET_OUTPUT. */
int pd_rings_find(const struct pd_rings *rings, int cpu, bool tracks);

/* ring_next gives the records that were there at ring_begin; each lives until the next call.
 * ring_end returns their room to the kernel. */
void ring_begin(struct pd_ring *ring);
bool ring_next(struct pd_rings *rings, struct pd_ring *ring, struct pd_perf_record *record);
void ring_end(struct pd_ring *ring);

#endif
