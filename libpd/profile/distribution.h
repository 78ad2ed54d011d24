/* How some values are spread, in memory that does not grow with their number. Values within 0.1% of
 * each other may share a bucket. */
#ifndef PD_PROFILE_DISTRIBUTION_H
#define PD_PROFILE_DISTRIBUTION_H

#include "base/table.h"
#include "text/weight.h"

struct pd_bucket {
	pd_weight greatest;
	uint64_t count;
};

/* All zeroes is empty. */
struct pd_distribution {
	uint64_t count;
	pd_weight sum;
	struct pd_map by_leading_bits;
	PD_VEC(struct pd_bucket) buckets; /* from the least up, once sorted */
};

void pd_distribution_add(struct pd_distribution *values, pd_weight value, uint64_t count);
/* After the last value, and before the first question. */
void pd_distribution_sort(struct pd_distribution *values);
/* A value that was seen, and that at least this share of them do not exceed. */
pd_weight pd_percentile(const struct pd_distribution *values, unsigned percent);
void pd_distribution_release(struct pd_distribution *values);

/* A histogram's bins start at 0, and then at 1, 2 and 5 times each power of ten. No bucket lies
 * across two. */
unsigned pd_bin_of(pd_weight value);
pd_weight pd_bin_start(unsigned bin);

#endif
