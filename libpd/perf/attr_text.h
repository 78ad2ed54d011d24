/* An event's attributes, under the names that perf_event_open(2) gives them. */
#ifndef PD_PERF_ATTR_TEXT_H
#define PD_PERF_ATTR_TEXT_H

#include "base/buf.h"
#include "perf/abi.h"

struct pd_attr_style {
	const char *before, *equals; /* what precedes each name, and what follows it */
	bool names_bits;	     /* "IP|TID" in place of 0x3 */
};

/* Append the members that `keys` names, with blanks between. One that is zero is left out, unless
 * its name follows a "+". "*" stands for every flag, and "period" is short for sample_period. */
void pd_add_attr_text(struct pd_buf *out, const struct perf_event_attr *attr, const char *keys,
		      const struct pd_attr_style *style);

#endif
