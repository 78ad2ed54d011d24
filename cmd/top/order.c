/* There may be millions of rows, but few distinct weights and names. So only those are compared,
 * and the rows go through one stable counting sort for each criterion, the least important first.
 */
#include "cmd/top/order.h"

#include <endian.h>

struct sorter {
	struct order *order;
	uint32_t *value_by_row, *spare;
	struct pd_strings values;
};

static int compare_values(const void *left, const void *right, void *values)
{
	return pd_str_compare(((struct pd_str *)values)[*(const uint32_t *)left],
			      ((struct pd_str *)values)[*(const uint32_t *)right]);
}

/* By the bytes of each row's value. The values are then forgotten. */
static void sort_by_values(struct sorter *sorter)
{
	size_t count = sorter->values.keys.count;
	uint32_t *sorted = pd_alloc(count, sizeof(*sorted)), *next = pd_alloc(count, sizeof(*next));
	struct order *order = sorter->order;

	for (uint32_t id = 0; id < count; id++)
		sorted[id] = id;
	qsort_r(sorted, count, sizeof(*sorted), compare_values, sorter->values.keys.items);
	for (size_t i = 0; i < order->count; i++)
		next[sorter->value_by_row[order->items[i]]]++;
	for (uint32_t i = 0, start = 0; i < count; i++) {
		uint32_t rows = next[sorted[i]];

		next[sorted[i]] = start;
		start += rows;
	}
	for (size_t i = 0; i < order->count; i++)
		sorter->spare[next[sorter->value_by_row[order->items[i]]]++] = order->items[i];
	memcpy(order->items, sorter->spare, order->count * sizeof(*order->items));
	pd_strings_release(&sorter->values);
	free(sorted);
	free(next);
}

static void sort_by_key(struct sorter *sorter, const struct pd_rows *rows, size_t key)
{
	PD_VEC(uint32_t) number_by_part = { 0 };

	for (uint32_t row = 0; row < pd_rows_count(rows); row++) {
		uint32_t *number = pd_vec_at(&number_by_part, pd_rows_part(rows, row, key));

		if (!*number)
			*number =
				pd_strings_add(&sorter->values, pd_rows_value(rows, row, key)) + 1;
		sorter->value_by_row[row] = *number - 1;
	}
	free(number_by_part.items);
	sort_by_values(sorter);
}

static void sort_by_weight(struct sorter *sorter, size_t rows, const struct pd_tally *tally,
			   bool total)
{
	pd_weight last = 0;

	for (uint32_t row = 0; row < rows; row++) {
		pd_weight weight =
			total ? pd_tally_get(tally, row).total : pd_tally_get(tally, row).self;
		/* The bytes of a greater weight sort first. */
		uint64_t bytes[] = { htobe64(~(uint64_t)(weight >> 64)),
				     htobe64(~(uint64_t)weight) };

		sorter->value_by_row[row] =
			row && weight == last ? sorter->value_by_row[row - 1]
					      : pd_strings_add(&sorter->values, PD_BYTES(bytes));
		last = weight;
	}
	sort_by_values(sorter);
}

void order_sort(struct order *order, const struct top *top, bool recent)
{
	size_t rows = pd_rows_count(&top->rows);
	struct sorter sorter = { .order = order };

	if (!order->count)
		return;
	sorter.value_by_row = pd_alloc(rows, sizeof(uint32_t));
	sorter.spare = pd_alloc(order->count, sizeof(uint32_t));
	for (size_t key = top->rows.keys.count; key--;)
		sort_by_key(&sorter, &top->rows, key);
	for (int pass = 0; pass < 2; pass++) {
		for (size_t at = top->events.count; at--;) {
			const struct top_event *event = &top->events.items[at];

			sort_by_weight(&sorter, rows, recent ? &event->recent : &event->all,
				       top->sort_by_total == pass);
		}
	}
	free(sorter.value_by_row);
	free(sorter.spare);
}
