/* What to measure: lists of events in perf's syntax, as pd-list(1) gives it. The order of calls is
 * parse (and filter) for each option, arm, perf_event_open, close, release. */
#ifndef PD_EVENT_EVENT_H
#define PD_EVENT_EVENT_H

#include "base/buf.h"
#include "base/error.h"
#include "event/probe.h"
#include "perf/abi.h"

struct pd_event {
	/* As typed, but each match of a glob has its own name, and so has each of a hybrid CPU's
	 * twins: "cpu_core/cycles/u". */
	char *name;

	/* Holds size, type, the configs, exclude_*, precise_ip, pinned and exclusive. A
	 * sample_period other than 0 (with freq, a frequency) was asked for by a term, and beats -F
	 * and -c. The rest is the caller's to fill. Probes are tracepoints, whose config is set by
	 * arming. */
	struct perf_event_attr attr;

	size_t leader;	/* the index of its group's first event; its own, if it stands alone */
	char *cpus;	/* open it only on these ("0-7,16"), or NULL for anywhere */
	bool whole_cpu; /* its PMU counts for a package or a device, never for a task */
	char *filter;	/* for PERF_EVENT_IOC_SET_FILTER, or NULL */

	bool chose_levels; /* :u, :k or :h was given, so never narrow it to user mode */
	bool most_precise; /* :P, so lower precise_ip until it opens */
	bool group_read;   /* :S, so only the leader samples, and reads the others */
	bool weak_group;   /* :W, so open it alone if it does not fit its group */
	bool only_leads;   /* --mem needs it as a leader; it must not sample */

	double scale;	  /* a count times this is in count_unit */
	char *count_unit; /* from sysfs ("Joules"), or NULL */

	char *tracepoint;	      /* "system/name" in tracefs, or NULL */
	const struct pd_probe *probe; /* or NULL */
	uint32_t pmu;		      /* the type of the PMU that `cpus` comes from, or 0 */
};

/* All zeroes is empty. A group's events are next to each other. */
struct pd_event_list {
	PD_VEC(struct pd_event) all;
	pd_warn_fn warn; /* if set, arming tells it of arguments that cannot be read */
	size_t latest;	 /* where the events of the last parse begin */
	char *tracefs;	 /* where it is, once a tracepoint or probe needs it */
	struct pd_probes probes;
	struct pd_lease *lease;
};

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
int pd_event_list_arm(struct pd_event_list *list, struct pd_error *err);

/* Removes the probes, so close the events first. */
void pd_event_list_release(struct pd_event_list *list);

#endif
