/* Feeds a perf.data to the resolver, and so gives its samples in time order. */
#ifndef PD_RESOLVE_REPLAY_H
#define PD_RESOLVE_REPLAY_H

#include "perfdata/reader.h"
#include "resolve/resolved.h"
#include "text/losses.h"

/* Set the options, and zero the results. */
struct pd_replay {
	const struct pd_search *search; /* for the binaries that unwinding needs */
	void *context;
	/* The sample lives until it returns. Its event has a name. */
	void (*on_sample)(void *context, const struct pd_resolved *sample);
	void (*on_loss)(void *context, enum pd_loss kind, uint64_t count); /* may be NULL */
	struct pd_buf *proofs; /* gets the contents of the entry named below; may be NULL */

	uint64_t malformed; /* records that were left out */
	bool has_trace;	    /* a hardware trace was passed over */
};

/* Read an open recording to its end. A damaged one gives all that can be saved before the -1. */
int pd_replay(struct pd_replay *replay, struct pd_perfdata *reader, struct pd_error *err);

/* A recording from another machine keeps the ids that were proved there in an entry of the store.
 * The key is a digest of the recording; 0 for a pipe. */
uint64_t pd_replay_proofs_key(const struct pd_perfdata *reader);

struct pd_proofs_name {
	char text[32];
};

struct pd_proofs_name pd_proofs_name(uint64_t key);

#endif
