/* The kernel's tracepoints, as tracefs describes them. A tracepoint is named "system/name" here. */
#ifndef PD_EVENT_TRACEFS_H
#define PD_EVENT_TRACEFS_H

#include "base/error.h"
#include "procfs/sysfs.h"

/* Where it is mounted, to be freed. NULL with a message that says how to get at it. */
char *pd_tracefs_find(struct pd_error *err);

/* The tracepoints that match two shell patterns, sorted. */
struct pd_names pd_tracefs_match(const char *tracefs, const char *system, const char *name);

/* The config of its attr. */
int pd_tracefs_id(const char *tracefs, const char *tracepoint, uint64_t *id, struct pd_error *err);

#endif
