/* Numbers and findings as people read them. Each function appends. */
#ifndef DIFF_WORDING_H
#define DIFF_WORDING_H

#include "cmd/diff/gate.h"

/* Makes a name from a profile harmless for where it is shown. It must add no newline. */
typedef void (*add_name_fn)(struct pd_buf *out, struct pd_str name);

struct wording {
	const struct comparison *comparison;
	const struct gate *gate; /* or NULL */
	add_name_fn add_name;
	bool markdown;
};

/* In the row's unit: "1234", "1.25 G", "12.5 ms" or, for shares, "12.50%". */
void add_amount(struct pd_buf *out, const struct runs *runs, const struct row *row, double amount);
/* Likewise, with a sign. */
void add_difference(struct pd_buf *out, const struct runs *runs, const struct row *row,
		    double amount);
/* "+12.5%", "new" or "vanished". */
void add_relative(struct pd_buf *out, const struct row *row);
/* "+2.0% to +23.0%"; for a new function, in amounts. */
void add_interval(struct pd_buf *out, const struct runs *runs, const struct row *row);

/* Cut to a length that suits a message. */
void add_brief_name(struct pd_buf *out, struct pd_str name, add_name_fn add_name);

/* The rest append whole lines. */

/* One sentence: the verdict, the culprit, its change, and that of the whole. Without a gate, it
 * names `largest`, which may be NULL. */
void add_headline(struct pd_buf *out, const struct wording *wording, const struct row *largest);
/* What else the gate found: the call path, or what would settle a doubt. Nothing for a pass. */
void add_findings(struct pd_buf *out, const struct wording *wording);
/* The times, the losses, and how the numbers came about. */
void add_notes(struct pd_buf *out, const struct wording *wording, size_t unlisted);

/* Whether the runs may be attached ones of unequal length. If so, appends a warning, with no
 * newline. */
bool add_unequal_durations(struct pd_buf *out, const struct comparison *comparison);

#endif
