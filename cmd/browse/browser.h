/* The tree on the screen, and what the keys do to it. */
#ifndef BROWSE_BROWSER_H
#define BROWSE_BROWSER_H

#include "cmd/browse/annotation.h"
#include "cmd/browse/filter.h"
#include "cmd/browse/outline.h"

struct browser {
	struct pd_profile profile;
	struct annotation annotation;
	PD_VEC(uint32_t) events; /* those that have samples */
	size_t event;		 /* the one on view */
	struct pd_selection selection;
	struct filter filter;

	struct outline outline;
	size_t top;		/* the first row on the screen */
	uint32_t hidden_indent; /* columns of indentation that are scrolled off to the left */
	struct pd_buf search;
	bool *wanted; /* by function, for that search; or NULL */
	struct pd_tree_nodes
		matches;       /* of the outline, heaviest first; empty until they are needed */
	size_t match;	       /* the one that was gone to last */
	struct pd_buf message; /* printable; shown until the next key */
};

static inline const struct pd_text_event *browser_event(const struct browser *browser, size_t at)
{
	return &browser->profile.totals.events.all.items[browser->events.items[at]];
}

/* Take keys until the user quits. The screen must be open. */
void browser_run(struct browser *browser);

/* How many rows of the tree fit on the screen. */
size_t browser_page(void);
void browser_draw(struct browser *browser);

#endif
