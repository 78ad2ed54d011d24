/* How much weight lacks names or its root, in which objects, and why. */
#ifndef SYMBOLIZE_MISSING_H
#define SYMBOLIZE_MISSING_H

#include "base/table.h"
#include "symbols/lookup.h"
#include "text/events.h"
#include "text/sample.h"

/* One object's reason for a missing name or root. */
struct gap {
	struct pd_str object; /* escaped */
	enum outcome cause;
	struct pd_map shares; /* by event */
	uint64_t last_sample;
};

struct event_total {
	pd_weight all, unnamed, cut, affected;
};

/* All zeroes is empty. */
struct gaps {
	struct pd_strings keys;
	PD_VEC(struct gap *) all;
	PD_VEC(struct event_total) events;
	uint64_t samples;
	struct pd_buf key;
};

/* The one gap with this object and cause. It never moves. */
struct gap *gaps_get(struct gaps *gaps, struct pd_str object, enum outcome cause);

/* Count a sample with the gaps of its frames, which may repeat. Of those, `leaf` is that of the
 * last frame; `cut` is that of a missing root. Either may be NULL. */
void gaps_count(struct gaps *gaps, const struct pd_sample *sample, struct gap *const *found,
		size_t count, const struct gap *leaf, struct gap *cut);

/* One line on standard error, if more than 1% of an event's weight is affected. */
void gaps_warn(const struct gaps *gaps, const struct pd_events *events);

/* The report of --explain. */
void gaps_explain(const struct gaps *gaps, const struct pd_events *events, struct pd_buf *out);

#endif
