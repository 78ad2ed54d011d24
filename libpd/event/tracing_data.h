/* The tracing data of a perf.data: version 0.6 of the layout that perf shares with trace-cmd. */
#ifndef PD_EVENT_TRACING_DATA_H
#define PD_EVENT_TRACING_DATA_H

#include "event/event.h"

/* Append that of a list's tracepoints and defined probes, unpadded; nothing if there are none. */
int pd_add_tracing_data(const struct pd_event_list *list, struct pd_buf *out, struct pd_error *err);

#endif
