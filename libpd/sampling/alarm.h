/* Wakes a CPU's reader for every sample, while some sampled process has a runtime.
 *
 * A ring's watermark is fixed when it is made, but an event's descriptor can be made to signal each
 * overflow at any time. So native programs pay nothing. */
#ifndef PD_SAMPLING_ALARM_H
#define PD_SAMPLING_ALARM_H

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "sampling/plan.h"

/* Set the first two and zero the rest. Only the reader calls these. */
struct pd_alarm {
	const struct pd_plan *plan;
	int cpu;

	sigset_t mask; /* while it is on, it interrupts a ppoll that is given this */
	atomic_bool is_on;
	struct timespec interval; /* if not 0, wait no longer: blocked threads send no signal */
};

/* Whether this source's samples set it off. */
bool pd_alarm_covers(const struct pd_plan *plan, const struct pd_source *source);

/* Both are cheap if they change nothing. */
void pd_alarm_turn_on(struct pd_alarm *alarm);
void pd_alarm_turn_off(struct pd_alarm *alarm);

#endif
