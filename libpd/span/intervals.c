#include "span/intervals.h"

#include "base/bisect.h"

bool pd_intervals_add(struct pd_intervals *intervals, const struct pd_sample *span)
{
	uint64_t start, length = span->weight / PD_WEIGHT_ONE;
	uint32_t thread;

	if (!pd_sample_nanoseconds(span, &start) || pd_str_is(span->tid, "-"))
		return false;
	thread = pd_strings_add(&intervals->threads, span->tid);
	(void)pd_vec_at(&intervals->by_thread, thread);
	pd_vec_push(&intervals->by_thread.items[thread],
		    (struct pd_interval){ start, start + PD_MIN(length, UINT64_MAX - start) });
	return true;
}

static int compare_starts(const void *left, const void *right)
{
	const struct pd_interval *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Spans nest, so each is made to reach as far as any before it. */
void pd_intervals_sort(struct pd_intervals *intervals)
{
	for (size_t thread = 0; thread < intervals->by_thread.count; thread++) {
		struct pd_interval *items = intervals->by_thread.items[thread].items;
		size_t count = intervals->by_thread.items[thread].count;

		qsort(items, count, sizeof(*items), compare_starts);
		for (size_t i = 1; i < count; i++)
			items[i].end = PD_MAX(items[i].end, items[i - 1].end);
	}
}

bool pd_intervals_hold(const struct pd_intervals *intervals, struct pd_str tid, uint64_t time)
{
	uint32_t thread = pd_strings_find(&intervals->threads, tid);
	size_t begun;

	if (thread == PD_NO_ID)
		return false;
	begun = pd_vec_count_up_to(&intervals->by_thread.items[thread], start, time);
	return begun && time <= intervals->by_thread.items[thread].items[begun - 1].end;
}

void pd_intervals_release(struct pd_intervals *intervals)
{
	for (size_t thread = 0; thread < intervals->by_thread.count; thread++)
		free(intervals->by_thread.items[thread].items);
	free(intervals->by_thread.items);
	pd_strings_release(&intervals->threads);
}
