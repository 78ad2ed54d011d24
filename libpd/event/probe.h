/* What a uprobe:, uretprobe:, usdt:, kprobe: or kretprobe: event asks of the kernel. */
#ifndef PD_EVENT_PROBE_H
#define PD_EVENT_PROBE_H

#include "base/error.h"
#include "procfs/sysfs.h"

/* All of its sites have the same fields, since the kernel makes one tracepoint of them. */
struct pd_probe {
	char *path; /* of the binary; NULL for the kernel */
	bool returns;
	bool lacks_arguments;  /* the kernel cannot fetch some of a USDT probe's */
	char *fields;	       /* their names and types */
	struct pd_names sites; /* "PLACE NAME=FETCH:TYPE ...", in the kernel's syntax */
};

struct pd_probes {
	PD_VEC(struct pd_probe *) all;
};

/* Append one probe, or several if the sites differ in their fields, as overloads do. It reads the
 * binary, and changes nothing. */
int pd_probes_plan(struct pd_probes *probes, const char *text, struct pd_error *err);
void pd_probes_release(struct pd_probes *probes);

#endif
