/* The profile, as the weight of each event at each sampled address. */
#ifndef ANNOTATE_HITS_H
#define ANNOTATE_HITS_H

#include "profile/functions.h"
#include "text/events.h"

struct hit {
	pd_weight weight;
	uint64_t samples;
	uint32_t ip, kernel_base; /* among the texts */
	uint32_t frames;	  /* a stack: the function that holds the code, then inlined ones */
	uint32_t event;
};

/* An event that has hits. */
struct column {
	const char *name, *unit;
	pd_weight weight; /* of all its samples */
};

/* All zeroes is empty. */
struct hits {
	PD_VEC(struct hit) all;
	struct pd_strings texts;
	struct pd_stacks stacks;
	struct pd_functions functions;
	PD_VEC(struct column) columns;

	struct pd_digests ids;
	PD_VEC(pd_weight) weight_by_event;
};

void hits_add(struct hits *hits, const struct pd_sample *sample);

/* After the last sample: make the columns, and renumber each hit's event as its column. */
void hits_finish(struct hits *hits, const struct pd_events *events);

/* The function that holds a hit's code. */
uint32_t hit_function(const struct hits *hits, const struct hit *hit);

/* How a hit counts when functions are ranked: by the first event, with the others to break ties. */
double hit_heat(const struct hits *hits, const struct hit *hit);

void hits_release(struct hits *hits);

#endif
