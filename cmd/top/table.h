/* pd-top's tables, as text. All need at least one sample. */
#ifndef TOP_TABLE_H
#define TOP_TABLE_H

#include "cmd/top/order.h"

/* All that was read, to standard output. */
void table_print(const struct top *top);

/* Append the recent shares, for a screen, and put the rows that are listed in *shown, which starts
 * empty. Returns which line holds the columns' titles. */
size_t table_format_recent(const struct top *top, size_t max_rows, struct order *shown,
			   struct pd_buf *out);

/* Likewise for the recent callers of a row. */
size_t table_format_callers(const struct top *top, uint32_t row, size_t max_rows,
			    struct order *shown, struct pd_buf *out);

#endif
