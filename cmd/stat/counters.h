/* The kernel's counters for one run: each event, on every thread or CPU of the target. */
#ifndef PD_STAT_COUNTERS_H
#define PD_STAT_COUNTERS_H

#include "event/list.h"
#include "sampling/target.h"

/* As the kernel gives it. The times are nanoseconds. */
struct reading {
	uint64_t count, enabled, running;
};

struct counter {
	size_t event;
	int cpu; /* -1 if it follows a task */
	int fd;
	bool needs_enabling;
	bool repeats_time; /* another counter has the time for which its thread was enabled */
	struct reading total;
	struct reading growth; /* between the last two reads */
};

/* Set the first four and zero the rest. */
struct counters {
	struct pd_event_list *events; /* their attrs and names change if the kernel refuses them */
	const struct pd_target *target;
	bool inherit;
	size_t required; /* the events from here on may be ones that the machine lacks */

	PD_VEC(struct counter) all;
	pd_task_ids threads;
	struct pd_map processes; /* with a selection: the set of those that are counted */
	size_t late;		 /* so many of them were found after they had started */
	bool by_cpu;		 /* a thread needs a counter on each CPU of a hybrid machine */
	bool narrowed;		 /* an event was limited to user mode */
};

/* These exit with a message on failure. A workload's counters start at its exec. */
void counters_open(struct counters *counters, pid_t workload);
void counters_enable(struct counters *counters);
/* Open and enable counters for the processes that have come to match a selection. */
void counters_add_selected(struct counters *counters);
void counters_read(struct counters *counters);
void counters_close(struct counters *counters);

#endif
