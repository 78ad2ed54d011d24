/* The thread that turns the kernel's records into output: it orders, unwinds and formats them. */
#ifndef PD_RECORD_WORKER_H
#define PD_RECORD_WORKER_H

#include "cmd/record/blocked.h"
#include "cmd/record/output.h"
#include "resolve/resolver.h"
#include "sampling/sampler.h"

struct worker {
	pthread_t thread;
	_Atomic uint64_t end_time;	/* set it before ending the sampler */
	_Atomic uint64_t file_wanted;	/* when SIGUSR2 came, until it is answered; else 0 */
	_Atomic uint64_t samples, lost; /* written, and lost for any cause */

	/* For others to read once the thread has ended. */
	uint64_t dropped; /* the lost samples for which the sink had no room */
	uint64_t lost_mappings, throttled;
	uint64_t unread; /* samples with a marker in place of their runtime's frames */

	struct pd_sampler *sampler;
	const struct options *opt;
	const struct pd_plan *plan;
	struct sink *sink;
	struct pd_objects *objects;
	struct pd_formats formats;
	struct pd_resolver *resolver;
	struct output output;
	struct blocked blocked;
	struct pd_owners owners;
	uint64_t round_times[2]; /* when the last two rounds ended */
	struct pd_map first_ids; /* by tid: a map from an event and a CPU to the id that counts */
	bool sink_is_full;
	uint64_t unreported, newest;
};

/* It writes the output's header at once, and finishes the output when the sampler has ended. */
void worker_start(struct worker *worker, const struct options *opt, struct pd_sampler *sampler,
		  struct sink *sink);

#endif
