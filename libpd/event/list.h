/* Lists of events in perf's syntax, as pd-list(1) gives it. The order of calls is: parse (and
 * filter) for each option, define the probes, open the events, close them, release. */
#ifndef PD_EVENT_LIST_H
#define PD_EVENT_LIST_H

#include "event/event.h"

/* Append the events of one -e option. Changes nothing on the machine. Returns 0, or -1 with the
 * list as it was. A generic hardware event parses even where there are no counters: it is
 * perf_event_open that refuses it. */
int pd_event_list_parse(struct pd_event_list *list, const char *text, struct pd_error *err);

/* --filter: applies to the tracepoints and probes of the last parse. */
int pd_event_list_filter(struct pd_event_list *list, const char *filter, struct pd_error *err);

/* --mem: append this CPU's load and store events, or fail if it has none. The caller adds
 * PERF_SAMPLE_ADDR, _DATA_SRC and _WEIGHT (or _WEIGHT_STRUCT). */
int pd_event_list_add_memory(struct pd_event_list *list, struct pd_error *err);

/* Make the list's probes, if it has any. Call it once, before starting threads or a
 * workload: it forks a detached process that removes them however this one ends. */
int pd_event_list_define_probes(struct pd_event_list *list, struct pd_error *err);

/* Removes the probes, so close the events first. */
void pd_event_list_release(struct pd_event_list *list);

#endif
