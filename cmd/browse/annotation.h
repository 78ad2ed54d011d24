/* The key a, which runs pd-annotate on the sampled addresses. */
#ifndef BROWSE_ANNOTATION_H
#define BROWSE_ANNOTATION_H

#include "profile/site.h"

/* All zeroes is empty. */
struct annotation {
	struct pd_arguments options; /* for pd-annotate; released with the rest */
	struct pd_sites sites;
};

struct annotation_request {
	const struct pd_frame *function;
	const struct pd_totals *totals;
	uint32_t first_event; /* the one for the first column */
	bool source_only;
};

/* Show the listing, or the reason that there is none, until the user leaves it. */
void annotation_show(const struct annotation *annotation, const struct annotation_request *request);

void annotation_release(struct annotation *annotation);

#endif
