/* The key a: pd-annotate is run on the sampled addresses, which are kept for it as they are read.
 */
#ifndef BROWSE_ANNOTATION_H
#define BROWSE_ANNOTATION_H

#include "profile/stacks.h"

struct site_sums {
	pd_weight weight;
	uint64_t samples;
};

/* All zeroes is empty. */
struct annotation {
	PD_VEC(char *) options; /* for pd-annotate; released with the rest */

	struct pd_strings sites; /* the event, a tab, and the line from its stack on */
	PD_VEC(struct site_sums) sums;
	struct pd_buf key;
};

void annotation_add(struct annotation *annotation, const struct pd_sample *sample);

struct annotation_request {
	const struct pd_frame *function;
	struct pd_str events; /* #event lines, in the order of the columns */
	bool source_only;
};

/* Show the listing, or the reason that there is none, until the user leaves it. */
void annotation_show(const struct annotation *annotation, struct annotation_request request);

void annotation_release(struct annotation *annotation);

#endif
