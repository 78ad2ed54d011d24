/* The order of the table's rows: by their weights, event by event, then by their keys. */
#ifndef TOP_ORDER_H
#define TOP_ORDER_H

#include "cmd/top/top.h"

struct order {
	uint32_t *items; /* rows */
	size_t count, capacity;
};

/* Sort the rows by the recent tallies, or by those of all that was read. */
void order_sort(struct order *order, const struct top *top, bool recent);

#endif
