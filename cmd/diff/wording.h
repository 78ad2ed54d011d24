/* Numbers and findings as people read them. Each function appends. */
#ifndef DIFF_WORDING_H
#define DIFF_WORDING_H

#include "cmd/diff/gate.h"

/* Makes a name from a profile harmless for where it is shown. It must add no newline. */
typedef void (*add_name_fn)(struct pd_buf *out, struct pd_str name);

/* "1234", "1.25G", "12.5ms" or, for shares, "12.50%". */
void add_amount(struct pd_buf *out, const struct runs *runs, double amount);
/* Likewise, with a sign. */
void add_difference(struct pd_buf *out, const struct runs *runs, double amount);
/* "+12.5%", "new" or "vanished", for the row's total or self change. */
void add_relative(struct pd_buf *out, const struct row *row, const struct change *change);
/* "+2.0% to +23.0%"; for a new function, in amounts. */
void add_interval(struct pd_buf *out, const struct runs *runs, const struct row *row);

/* Cut to a length that suits a message. */
void add_brief_name(struct pd_buf *out, struct pd_str name, add_name_fn add_name);

/* One sentence on the two sides as wholes. */
void add_overview(struct pd_buf *out, const struct comparison *comparison);

/* A line for each side that is incomplete, between two texts. */
void add_losses(struct pd_buf *out, const char *before, const struct runs *runs, const char *after);

/* What the gate found, a line each. A pass that repeated runs confirm needs none. */
void add_findings(struct pd_buf *out, const struct gate *gate, add_name_fn add_name);

#endif
