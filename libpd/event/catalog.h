/* Every event that has a name, for listing, globs and suggestions. */
#ifndef PD_EVENT_CATALOG_H
#define PD_EVENT_CATALOG_H

#include "event/pmu.h"

enum pd_event_kind {
	PD_EVENT_HARDWARE,
	PD_EVENT_SOFTWARE,
	PD_EVENT_CACHE,
	PD_EVENT_PMU,
	PD_EVENT_TRACEPOINT
};

struct pd_catalog_entry {
	char *name; /* in the event syntax */
	enum pd_event_kind kind;
};

struct pd_catalog {
	PD_VEC(struct pd_catalog_entry) all;
};

/* It holds the generic events whether or not the machine has them, and the tracepoints unless
 * tracefs is NULL. */
void pd_catalog_load(struct pd_catalog *catalog, const struct pd_pmus *pmus, const char *tracefs);
void pd_catalog_release(struct pd_catalog *catalog);

#endif
