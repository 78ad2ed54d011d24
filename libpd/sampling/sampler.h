/* One recording. The main thread collects records from the rings, the worker resolves and formats
 * them, and the sink writes; each hands on through a queue that --backlog bounds. */
#ifndef PD_SAMPLING_SAMPLER_H
#define PD_SAMPLING_SAMPLER_H

#include "cmd/record/worker.h"
#include "sampling/reader.h"
#include "sampling/workload.h"

struct session {
	struct options opt;
	struct pd_plan plan;
	struct pd_rings rings;
	struct collector collector;
	struct worker worker;
	struct sink sink;
	struct pd_workload workload; /* if opt.workload is set */
	int signals;
};

/* Take the census of what already runs, and enable the events. */
void session_begin(struct session *session);

/* Collect until it is time to stop. True if that is because the workload has ended by itself. */
bool session_run(struct session *session);

/* Hand over the last records and wait for the output. The events were disabled at `end_time`. */
void session_finish(struct session *session, uint64_t end_time);

#endif
