/* The line over a view that says what its percentages are of. */
#ifndef PD_PROFILE_SUMMARY_H
#define PD_PROFILE_SUMMARY_H

#include "text/weight.h"

/* Append "cpu-clock: 12 samples, 12000000 nanoseconds", printable. With no unit the number is
 * called a weight. Folded text does not say how many samples it holds: pass 0 for that. */
void pd_add_summary(struct pd_buf *out, const char *event, const char *unit, uint64_t samples,
		    pd_weight weight);

#endif
