/* The thread that turns the kernel's records into output: it orders, unwinds and formats them. */
#ifndef PD_RECORD_WORKER_H
#define PD_RECORD_WORKER_H

#include "cmd/record/blocked.h"
#include "cmd/record/loans.h"
#include "cmd/record/output.h"
#include "resolve/resolver.h"

struct worker {
	/* Whole records. FINISHED_ROUND says that every ring has been emptied once more. */
	struct handoff queue;
	pthread_t thread;
	atomic_bool full;  /* the output has reached --max-size */
	uint64_t end_time; /* set it before closing the queue */

	/* For others to read once the thread has ended. */
	uint64_t lost;	      /* samples, for any cause */
	uint64_t turned_away; /* those of them for which the sink had no room */
	uint64_t throttled;

	const struct options *opt;
	const struct pd_plan *plan;
	struct sink *sink;
	struct pd_objects *objects;
	struct pd_formats formats;
	struct pd_resolver *resolver;
	struct loans loans;
	struct output output;
	struct blocked blocked;
	struct pd_map first_ids; /* by tid: a map from an event and a CPU to the id that counts */
	bool has_duplicates, sink_is_full;
	uint64_t unreported, newest;
};

/* It writes the output's header at once, and finishes the output when its queue is closed. */
void worker_start(struct worker *worker, const struct options *opt, const struct pd_plan *plan,
		  struct sink *sink, bool has_duplicates);

#endif
