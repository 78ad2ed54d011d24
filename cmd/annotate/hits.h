/* The sampled addresses. A hit is an entry of their profile: the weight of one event at one. */
#ifndef ANNOTATE_HITS_H
#define ANNOTATE_HITS_H

#include "profile/profile.h"
#include "profile/site.h"

/* All zeroes is empty. */
struct hits {
	struct pd_sites sites;
	PD_VEC(struct pd_text_event) columns; /* the events that have hits */
};

/* After the last sample: make the columns, and renumber each hit's event as its column. */
void hits_finish(struct hits *hits);

/* The function that holds a hit's code. */
uint32_t hit_function(const struct hits *hits, const struct pd_entry *hit);

/* The frame of that function, or the innermost of those that were inlined there. */
const struct pd_frame *hit_frame(const struct hits *hits, const struct pd_entry *hit,
				 bool innermost);

/* How a hit counts when functions are ranked: by the first event, with the others to break ties. */
double hit_heat(const struct hits *hits, const struct pd_entry *hit);

#endif
