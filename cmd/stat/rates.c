#include "cmd/stat/rates.h"

#define CACHE_MISS_BIT ((uint64_t)PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct {
	uint32_t part, whole;
	double factor;
	const char *unit;
} hardware_ratios[] = {
	{ PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, 1, "insn per cycle" },
	{ PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 100,
	  "% of all branches" },
	{ PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES, 100, "% of all cache refs" },
	{ PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_CPU_CYCLES, 100,
	  "% frontend cycles idle" },
	{ PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_CPU_CYCLES, 100,
	  "% backend cycles idle" },
};

static bool count_alike(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->type == b->type && a->exclude_user == b->exclude_user &&
	       a->exclude_kernel == b->exclude_kernel && a->exclude_host == b->exclude_host &&
	       a->exclude_guest == b->exclude_guest;
}

/* The count of another event of the same PMU, CPU and modes; or 0. */
static double sibling_count(const struct results *results, const struct row *row, uint32_t config)
{
	const struct perf_event_attr *attr = &row->event->attr;
	uint64_t wanted = (attr->config & ~(uint64_t)PERF_HW_EVENT_MASK) | config;

	for (size_t i = 0; i < results->rows.count; i++) {
		const struct row *other = &results->rows.items[i];

		if (other->cpu == row->cpu && other->event->attr.config == wanted &&
		    count_alike(attr, &other->event->attr))
			return (double)other->count.mean;
	}
	return 0;
}

static struct rate ratio_of(const struct results *results, const struct row *row)
{
	const struct perf_event_attr *attr = &row->event->attr;
	double count = (double)row->count.mean, whole;
	uint32_t config = attr->config & PERF_HW_EVENT_MASK;

	if (attr->type == PERF_TYPE_HW_CACHE && config & CACHE_MISS_BIT &&
	    (whole = sibling_count(results, row, config & ~CACHE_MISS_BIT)))
		return (struct rate){ 100 * count / whole, "% of all accesses" };
	for (size_t i = 0; i < PD_COUNT(hardware_ratios); i++)
		if (attr->type == PERF_TYPE_HARDWARE && config == hardware_ratios[i].part &&
		    (whole = sibling_count(results, row, hardware_ratios[i].whole)))
			return (struct rate){ hardware_ratios[i].factor * count / whole,
					      hardware_ratios[i].unit };
	return (struct rate){ 0 };
}

/* Rates are per second of CPU time if a clock was counted, as in perf; else of elapsed time. */
static double seconds_for(const struct results *results, const struct row *row, bool *on_cpu)
{
	*on_cpu = !row->event->whole_cpu;
	for (size_t i = 0; i < results->clocks.count && *on_cpu; i++) {
		const struct row *clock = &results->rows.items[results->clocks.items[i]];

		if (clock->cpu == row->cpu)
			return (double)clock->count.mean / 1e9;
	}
	*on_cpu = false;
	return (double)results->elapsed.mean;
}

static struct rate per_second(double value, bool on_cpu)
{
	static const char *const units[][2] = {
		{ "/sec elapsed", "/sec" },
		{ "K/sec elapsed", "K/sec" },
		{ "M/sec elapsed", "M/sec" },
		{ "G/sec elapsed", "G/sec" },
	};
	size_t step = 0;

	for (; value >= 1000 && step + 1 < PD_COUNT(units); step++)
		value /= 1000;
	return (struct rate){ value, units[step][on_cpu] };
}

struct rate rate_of(const struct results *results, const struct row *row)
{
	const struct perf_event_attr *attr = &row->event->attr;
	double count = (double)row->count.mean * row->event->scale, seconds;
	struct rate ratio;
	bool on_cpu;

	if (!row->count.runs)
		return (struct rate){ 0 };
	if (is_clock(row->event))
		return (struct rate){ count / 1e9 / (double)results->elapsed.mean,
				      "CPUs utilized" };
	ratio = ratio_of(results, row);
	if (ratio.unit)
		return ratio;
	seconds = seconds_for(results, row, &on_cpu);
	if (!seconds)
		return (struct rate){ 0 };
	if (on_cpu && attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES)
		return (struct rate){ count / seconds / 1e9, "GHz" };
	return per_second(count / seconds, on_cpu);
}
