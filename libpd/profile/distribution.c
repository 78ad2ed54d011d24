#include "profile/distribution.h"

enum {
	KEPT_BITS = 10, /* of a value, after its first */
	BINS = 1 + 3 * 30
};

#define DECADE(start) start, 2 * (start), 5 * (start)
#define THREE_DECADES(start) DECADE(start), DECADE(10 * (start)), DECADE(100 * (start))
#define NINE_DECADES(start)                                                                        \
	THREE_DECADES(start), THREE_DECADES(1000 * (start)), THREE_DECADES(1000000 * (start))

pd_weight pd_bin_start(unsigned bin)
{
	static const pd_weight starts[BINS] = {
		0, NINE_DECADES((pd_weight)1), NINE_DECADES(PD_WEIGHT_ONE),
		NINE_DECADES(PD_WEIGHT_ONE * PD_WEIGHT_ONE),
		THREE_DECADES(PD_WEIGHT_ONE * PD_WEIGHT_ONE * PD_WEIGHT_ONE)
	};

	return starts[bin];
}

unsigned pd_bin_of(pd_weight value)
{
	unsigned bin = 0;

	for (unsigned step = 64; step; step /= 2)
		if (bin + step < BINS && pd_bin_start(bin + step) <= value)
			bin += step;
	return bin;
}

static uint64_t leading_bits(pd_weight value)
{
	uint64_t high = value >> 64;
	int length = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)value | 1);
	int dropped = PD_MAX(length - 1 - KEPT_BITS, 0);

	return (uint64_t)dropped << (KEPT_BITS + 1) | (uint64_t)(value >> dropped);
}

void pd_distribution_add(struct pd_distribution *values, pd_weight value, uint64_t count)
{
	uint64_t key = leading_bits(value) * BINS + pd_bin_of(value);
	uintptr_t number = (uintptr_t)pd_map_get(&values->by_leading_bits, key);
	struct pd_bucket *bucket;

	if (!number) {
		number = values->buckets.count + 1;
		pd_map_put(&values->by_leading_bits, key, (void *)number);
	}
	bucket = pd_vec_at(&values->buckets, number - 1);
	bucket->greatest = PD_MAX(bucket->greatest, value);
	bucket->count += count;
	values->count += count;
	values->sum += value * count;
}

static int compare_buckets(const void *left, const void *right)
{
	const struct pd_bucket *a = left, *b = right;

	return (a->greatest > b->greatest) - (a->greatest < b->greatest);
}

void pd_distribution_sort(struct pd_distribution *values)
{
	qsort(values->buckets.items, values->buckets.count, sizeof(struct pd_bucket),
	      compare_buckets);
}

pd_weight pd_percentile(const struct pd_distribution *values, unsigned percent)
{
	const struct pd_bucket *bucket = values->buckets.items;

	for (pd_weight seen = bucket->count; 100 * seen < (pd_weight)percent * values->count;)
		seen += (++bucket)->count;
	return bucket->greatest;
}

void pd_distribution_release(struct pd_distribution *values)
{
	pd_map_release(&values->by_leading_bits, NULL);
	free(values->buckets.items);
}
