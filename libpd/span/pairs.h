/* Pairs the samples that begin something with those that end it. Only what is open is kept. */
#ifndef PD_SPAN_PAIRS_H
#define PD_SPAN_PAIRS_H

#include "span/roles.h"
#include "text/sample.h"

#define PD_SPAN_EVENT "span"

/* What a beginning and its end have in common: pid, tid, cpu, or fields. None means the thread. */
typedef PD_VEC(struct pd_str) pd_span_keys;

/* Set the first group of members, and zero the rest. */
struct pd_pairs {
	const struct pd_events *events;
	struct pd_span_events chosen;
	pd_span_keys begin_keys, end_keys;
	/* Gets the beginning as a sample of PD_SPAN_EVENT, with the nanoseconds as its weight and
	 * the fields of both. One that never ended lasts until that was known. */
	void (*on_span)(void *context, const struct pd_sample *span, bool ended);
	void *context;

	struct pd_pair_counts {
		uint64_t paired, never_ended, never_began, across_loss;
		uint64_t unkeyed; /* they lack a time or a key */
	} counts;

	PD_VEC(struct pd_role) roles;
	struct pd_map open; /* by a hash of the key: a list, the latest first */
	uint64_t begun, now;
	struct pd_buf key, fields;
};

/* False if its event neither begins nor ends anything. */
bool pd_pairs_add(struct pd_pairs *pairs, const struct pd_sample *sample);
/* Samples were lost here, so nothing that is open can be paired. */
void pd_pairs_note_loss(struct pd_pairs *pairs);
/* A recording ends here. What is open is handed over, in the order in which it began. */
void pd_pairs_finish(struct pd_pairs *pairs);
/* After pd_pairs_finish. It frees the arrays of names and keys too. */
void pd_pairs_release(struct pd_pairs *pairs);

#endif
