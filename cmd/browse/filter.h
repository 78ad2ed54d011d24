/* The keys t and T, which keep one thread or a span of time. Every sample is remembered, so that
 * the entries can be summed again. */
#ifndef BROWSE_FILTER_H
#define BROWSE_FILTER_H

#include "profile/site.h"

struct filter_sample {
	pd_weight weight;
	uint64_t time;
	uint32_t entry, site; /* the site is PD_NO_ID if it has none */
	uint32_t count;
} __attribute__((packed, aligned(4)));

/* All zeroes keeps every sample. */
struct filter {
	PD_VEC(struct filter_sample) samples;
	bool has_thread, has_span;
	uint32_t thread;
	uint64_t from, to; /* nanoseconds after the first sample */
};

/* Add a sample to a profile that is by thread, and to the sites. */
void filter_add(struct filter *filter, struct pd_profile *profile, struct pd_sites *sites,
		const struct pd_sample *sample);

/* Sum the entries of both, and the events, from the samples that are kept. The threads' weights
 * are of this event and follow the span alone. */
void filter_apply(const struct filter *filter, struct pd_profile *profile, struct pd_sites *sites,
		  uint32_t event);

/* From "1.5,2" or "1.5-2" in seconds; either may be left out. False if it is no such text. */
bool filter_set_span(struct filter *filter, struct pd_str text);

/* Append "worker 12", printable. */
void add_thread_label(struct pd_buf *out, const struct pd_thread *thread);

#endif
