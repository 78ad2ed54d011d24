/* What pd-hist has gathered, and how it is printed. */
#ifndef HIST_HIST_H
#define HIST_HIST_H

#include "profile/distribution.h"
#include "profile/rows.h"

struct group {
	uint32_t row;
	struct pd_distribution values;
};

struct hist {
	const char *field; /* NULL for the weights */
	bool tsv, bins;
	size_t max_rows;

	struct pd_profile profile;
	struct pd_rows rows;
	PD_VEC(uint32_t) row_by_entry;
	PD_VEC(struct group) groups; /* by row; for printing, the greatest sum first */
	uint64_t without_number;
};

void print_hist(const struct hist *hist, const struct pd_text_event *event);

#endif
