/* Deferred call chains. The kernel gives a sample a cookie in place of its user's chain, and sends
 * that chain when the thread next leaves the kernel. These are the chains that have arrived. */
#ifndef PD_RESOLVE_ORDER_DEFERRED_H
#define PD_RESOLVE_ORDER_DEFERRED_H

#include "perf/sample.h"

/* All zeroes is empty. */
struct pd_deferred_chains {
	struct pd_map by_key;
};

/* Whether an event asks for them. */
bool pd_defers_chains(const struct pd_perf_event *event);

/* Whether the sample's chain ends in a cookie, and if so the key of the rest. */
bool pd_deferred_key(const struct pd_perf_sample *sample, uint64_t *key);

/* Keep the chain of a CALLCHAIN_DEFERRED record from its arrival until its turn, by when its
 * samples have had theirs. False if it is malformed. */
bool pd_deferred_keep(struct pd_deferred_chains *chains, const struct pd_perf_event *event,
		      const struct pd_perf_record *record);
void pd_deferred_forget(struct pd_deferred_chains *chains, const struct pd_perf_event *event,
			const struct pd_perf_record *record);

/* NULL if it has not arrived. */
const struct pd_words *pd_deferred_find(const struct pd_deferred_chains *chains, uint64_t key);

void pd_deferred_release(struct pd_deferred_chains *chains);

#endif
