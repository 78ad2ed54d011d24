/* A thread that starts while pd-record attaches can both inherit an event and be given its own.
 * Each of the two sees everything, so keeping the first one heard from counts the thread once. */
#ifndef PD_RECORD_DOUBLES_H
#define PD_RECORD_DOUBLES_H

#include "perf/sample.h"

/* All zeroes is empty. */
struct doubles {
	struct pd_map by_thread;
};

bool doubles_is_repeat(struct doubles *doubles, const struct pd_perf_sample *sample);
void doubles_forget(struct doubles *doubles, int32_t tid);
void doubles_release(struct doubles *doubles);

#endif
