/* An event's attributes, under the names that perf_event_open(2) gives them. */
#ifndef PD_PERF_ATTR_TEXT_H
#define PD_PERF_ATTR_TEXT_H

#include "base/buf.h"
#include "perf/abi.h"

/* Append ", name = value" for the type, the config and each other member that is not zero. */
void add_attr_text(struct pd_buf *out, const struct perf_event_attr *attr);

#endif
