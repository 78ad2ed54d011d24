/* What pd-grep asks of a sample apart from its frames' names. Within a criterion any value will do;
 * all the criteria that were given must hold. */
#ifndef GREP_CRITERIA_H
#define GREP_CRITERIA_H

#include "profile/stacks.h"
#include "span/intervals.h"

enum criterion_kind {
	BY_COMM,
	BY_PID,
	BY_TID,
	BY_CPU,
	BY_EVENT,
	BY_OBJECT,
	BY_TIME,
	BY_SPANS,
	CRITERIA
};

struct range {
	uint64_t low, high;
	bool low_is_relative, high_is_relative; /* times from the first sample */
};

struct criterion {
	PD_VEC(char *) names;
	PD_VEC(struct range) ranges;
	bool seen; /* some sample had a value to test */
};

/* All zeroes lets every sample pass. */
struct criteria {
	struct criterion all[CRITERIA];
	unsigned given; /* a bit for each kind */
	uint64_t first_time;
	struct pd_intervals spans;
	bool has_unfolded;
	struct pd_buf text;
};

/* Add an option's argument. Exits on a mistake. */
void criteria_add(struct criteria *criteria, enum criterion_kind kind, const char *argument);

/* The leaf is NULL if the sample has no frames, or no criterion needs it. */
bool criteria_hold(struct criteria *criteria, const struct pd_sample *sample,
		   const struct pd_frame *leaf);

bool criteria_name_event(const struct criteria *criteria, struct pd_str event);

/* Whether the samples had values for every criterion. If not, says so. */
bool criteria_were_testable(const struct criteria *criteria);

void criteria_release(struct criteria *criteria);

#endif
