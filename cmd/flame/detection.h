/* Tells differential input from names that end in a number. Only the last line can settle that, and
 * a pipe cannot be read twice, so lines are taken as differential while they all can be, and what
 * it takes to read them the other way is remembered. */
#ifndef PD_FLAME_DETECTION_H
#define PD_FLAME_DETECTION_H

#include "profile/profile.h"

struct remembered_line {
	pd_weight weight;
	const char *first_count; /* as written, with the blanks before it */
	uint32_t entry;
};

/* All zeroes is empty. */
struct detection {
	PD_VEC(struct remembered_line) lines;
	struct pd_arena arena;
	size_t with_two_counts, with_one;
	char *first_with_one; /* as "FILE:LINE" */
};

/* Call for every sample. */
void detection_count(struct detection *detection, const struct pd_sample *sample, const char *file);
/* The entry is the profile's for the line without its counts. */
void detection_remember(struct detection *detection, const struct pd_sample *sample,
			uint32_t entry);
/* A remembered line as a sample with one count, whose stack is held by `text`. */
struct pd_sample detection_recall(const struct detection *detection, size_t index,
				  const struct pd_profile *profile, struct pd_buf *text);
/* Say if the input was taken as differential, or came close. */
void detection_report(const struct detection *detection);
void detection_release(struct detection *detection);

#endif
