#include "symbols/spans.h"

#include "base/bisect.h"

void pd_spans_add(struct pd_spans *spans, uint64_t low, uint64_t high, uint32_t id)
{
	if (low > 1 && low < high)
		pd_vec_push(&spans->all, (struct pd_span){ .low = low, .high = high, .id = id });
}

static int compare_spans(const void *left, const void *right)
{
	const struct pd_span *a = left, *b = right;

	if (a->low != b->low)
		return a->low < b->low ? -1 : 1;
	return (a->id < b->id) - (a->id > b->id);
}

void pd_spans_sort(struct pd_spans *spans)
{
	uint64_t reach = 0;

	if (spans->all.count)
		qsort(spans->all.items, spans->all.count, sizeof(struct pd_span), compare_spans);
	for (size_t i = 0; i < spans->all.count; i++) {
		reach = PD_MAX(reach, spans->all.items[i].high);
		spans->all.items[i].reach = reach;
	}
}

const struct pd_span *pd_spans_at(const struct pd_spans *spans, uint64_t address)
{
	const struct pd_span *all = spans->all.items;
	size_t below = pd_vec_count_up_to(&spans->all, low, address);

	while (below-- > 0 && address < all[below].reach)
		if (address < all[below].high)
			return &all[below];
	return NULL;
}
