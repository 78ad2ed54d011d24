/* How much weight lacks names or its root, in which objects, and why. */
#ifndef SYMBOLIZE_MISSING_H
#define SYMBOLIZE_MISSING_H

#include "base/table.h"
#include "symbols/lookup.h"
#include "text/events.h"
#include "text/sample.h"

/* One object's reason for a missing name or root. */
struct pd_reason {
	struct pd_str object; /* escaped */
	enum pd_outcome cause;
	struct pd_map shares; /* by event */
	uint64_t last_sample;
};

enum flaw {
	UNNAMED_LEAF,
	UNNAMED_CALLER, /* under a leaf that has a name */
	CUT_SHORT,
	HAS_GAP,
	FLAW_COUNT
};

struct event_total {
	pd_weight all, affected, flawed[FLAW_COUNT];
};

/* All zeroes is empty. */
struct missing {
	struct pd_strings keys;
	PD_VEC(struct pd_reason *) all;
	PD_VEC(struct event_total) events;
	uint64_t samples;
	struct pd_buf key;
};

/* The one reason with this object and cause. It never moves. */
struct pd_reason *missing_reason(struct missing *missing, struct pd_str object,
				 enum pd_outcome cause);

/* Count a sample with the reasons of its frames, which may repeat. Of those, `leaf` is that of the
 * last frame; `cut` is that of a missing root. Either may be NULL. */
void missing_count(struct missing *missing, const struct pd_sample *sample,
		   struct pd_reason *const *found, size_t count, const struct pd_reason *leaf,
		   struct pd_reason *cut);

/* One line on standard error, if more than 1% of an event's weight is affected. */
void missing_warn(const struct missing *missing, const struct pd_events *events);

/* The report of --explain. */
void missing_explain(const struct missing *missing, const struct pd_events *events,
		     struct pd_buf *out);

#endif
