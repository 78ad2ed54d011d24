/* An event to measure, and a list of them. event/list.h makes them from text. */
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
	 * and -c. The rest is the caller's to fill. Probes are tracepoints, whose config is set
	 * when they are defined. */
	struct perf_event_attr attr;

	size_t leader;	/* the index of its group's first event; its own, if it stands alone */
	char *cpus;	/* open it only on these ("0-7,16"), or NULL for anywhere */
	bool whole_cpu; /* its PMU counts for a package or a device, never for a task */
	int cgroup_fd;	/* on a CPU, count only while this cgroup runs; 0 for no such limit */
	char *filter;	/* for PERF_EVENT_IOC_SET_FILTER, or NULL */

	bool chose_levels; /* :u, :k or :h was given, so never narrow it to user mode */
	bool max_precise;  /* :P, so lower precise_ip until it opens */
	bool group_read;   /* :S, so only the leader samples, and reads the others */
	bool weak_group;   /* :W, so open it alone if it does not fit its group */
	bool only_leads;   /* --mem needs it as a leader; it must not sample */

	/* Set by pd_event_open. */
	bool opened;   /* somewhere, so its attr is final */
	bool narrowed; /* to user mode, for want of permission */
	bool alone;    /* it did not fit its weak group */
	bool by_cpu;   /* the kernel tells a hybrid CPU's PMUs apart only by the CPU */

	double scale;	  /* a count times this is in count_unit */
	char *count_unit; /* from sysfs ("Joules"), or NULL */

	char *tracepoint;	      /* "system/name" in tracefs, or NULL */
	const struct pd_probe *probe; /* or NULL */
	uint32_t pmu;		      /* the type of the PMU that `cpus` comes from, or 0 */
};

/* All zeroes is empty. A group's events are next to each other. */
struct pd_event_list {
	PD_VEC(struct pd_event) all;
	pd_warn_fn warn; /* if set, it is told of probes' arguments that cannot be read */
	size_t latest;	 /* where the events of the last parse begin */
	char *tracefs;	 /* where it is, once a tracepoint or probe needs it */
	struct pd_probes probes;
	struct pd_lease *lease;
};

#endif
