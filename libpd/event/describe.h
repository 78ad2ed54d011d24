/* What an attr means, on any machine: nothing here looks at this one. */
#ifndef PD_EVENT_DESCRIBE_H
#define PD_EVENT_DESCRIBE_H

#include "base/buf.h"
#include "perf/abi.h"

/* Append a name in the event syntax, such as "cycles:u" or "r1a8", for a recording that has none.
 * Prefer pd_tracepoint_name for a tracepoint, which is "tracepoint:ID" here. */
void pd_add_event_name(struct pd_buf *out, const struct perf_event_attr *attr);

/* The unit of its weights: "nanoseconds", "cycles" or "events". */
const char *pd_event_unit(const struct perf_event_attr *attr);

#endif
