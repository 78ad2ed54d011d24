/* The sums behind pd-top's table. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "cmd/top/callers.h"
#include "profile/rows.h"
#include "profile/tally.h"

/* One event's columns. */
struct top_event {
	uint32_t id;
	struct pd_tally all;
	struct pd_tally recent; /* for the live view, which lets it fade */
};

struct top {
	bool default_keys, sort_by_total, tsv, live;
	bool leaf_only; /* callers get no rows */
	size_t max_rows;
	bool cut_for_terminal; /* max_rows was not asked for */

	struct pd_input *input;
	struct pd_profile profile; /* the samples that are not yet in the tallies */
	struct pd_rows rows;
	PD_VEC(struct top_event) events; /* those with samples, in the order of the header */
	struct callers callers;		 /* for the live view, of the first event */
	struct pd_strings field_names;	 /* of each event's first sample, for advice */
	bool has_unfolded;
};

void top_add(struct top *top, struct pd_sample sample);
/* Move the profile's entries into the tallies. */
void top_tally(struct top *top);

/* Print the table of all that was read, and release everything. Returns the exit status. */
int top_finish(struct top *top);

#endif
