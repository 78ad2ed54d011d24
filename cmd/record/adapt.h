/* Asking for less where the kernel is old or the user has no privileges, and saying so. */
#ifndef PD_RECORD_ADAPT_H
#define PD_RECORD_ADAPT_H

#include "sampling/plan.h"

/* Lower any frequency above the kernel's limit. */
void adapt_frequencies(struct plan *plan);

/* After perf_event_open refused the source with this errno: change it, or return false. */
bool adapt_source(struct source *source, int error);

/* With -v, print the attributes as they stand. */
void adapt_show(const struct plan *plan);

/* Once all are open: say what the user will not see. */
void adapt_report(const struct plan *plan);

#endif
