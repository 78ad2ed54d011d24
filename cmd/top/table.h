/* pd-top's table, as text. Both functions append, and need at least one sample. */
#ifndef TOP_TABLE_H
#define TOP_TABLE_H

#include "cmd/top/top.h"

/* All that was read. */
void table_format(const struct top *top, struct pd_buf *out);

/* The recent shares, for a screen. Returns which line holds the columns' titles. */
size_t table_format_recent(const struct top *top, size_t max_rows, struct pd_buf *out);

#endif
