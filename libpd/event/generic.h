/* The events that the kernel numbers alike on every machine: hardware, software and cache. */
#ifndef PD_EVENT_GENERIC_H
#define PD_EVENT_GENERIC_H

#include "base/buf.h"
#include "perf/abi.h"

/* Set type and config, if this is one of their names. */
bool pd_generic_parse(struct pd_str name, struct perf_event_attr *attr);

/* Append the usual name, if there is such an event. */
bool pd_generic_name(struct pd_buf *out, uint32_t type, uint64_t config);

/* Call back with every name. */
void pd_generic_each(void (*visit)(void *context, const char *name, uint32_t type), void *context);

#endif
