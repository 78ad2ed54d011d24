/* The first step: puts records in time order, round by round, and holds a sample back until its
 * deferred call chain has come. */
#ifndef PD_RESOLVE_ORDER_ORDER_H
#define PD_RESOLVE_ORDER_ORDER_H

#include "resolve/order/deferred.h"
#include "resolve/order/queue.h"

/* A sample whose turn has come. */
struct pd_ordered_sample {
	struct pd_perf_sample parsed;
	const struct pd_words *deferred; /* the rest of a chain that ends in a cookie, or NULL */
	bool lacks_deferred;		 /* it never came */
};

/* Set the first five members, and zero the rest. */
struct pd_order {
	const struct pd_perf_events *events;
	bool may_spill; /* waiting records may go to temporary files */
	void *context;
	void (*on_sample)(void *context, const struct pd_ordered_sample *sample);
	void (*on_record)(void *context, const struct pd_perf_event *event,
			  const struct pd_perf_record *record);

	uint64_t malformed; /* records that were dropped */
	struct pd_queue queue;
	bool has_rounds;
	uint64_t newest_of_last_round;

	struct pd_deferred_chains deferred;
	bool stalled;		/* the oldest record is a sample that awaits its chain */
	uint64_t awaited;	/* the key of that */
	uint64_t give_up_below; /* samples older than this wait no longer */
};

/* These three are as the resolver's calls of the same names. */
int pd_order_add(struct pd_order *order, const struct pd_perf_event *event,
		 const struct pd_perf_record *record, bool lasting, struct pd_error *err);
void pd_order_end_round(struct pd_order *order);
void pd_order_finish(struct pd_order *order);

void pd_order_release(struct pd_order *order);

#endif
