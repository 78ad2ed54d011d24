/* perf_event_open, and what to tell the user when it fails. */
#ifndef PD_SAMPLING_OPEN_H
#define PD_SAMPLING_OPEN_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "perf/abi.h"

/* A close-on-exec descriptor, or -1 with errno set. tid, cpu and group are -1 for any and none.
 * When descriptors run out, the soft limit is raised to the hard one. ESRCH means that the thread
 * has ended, which is no fault while attaching. */
int pd_perf_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group);

/* False if it was at the hard limit already. */
bool pd_raise_descriptor_limit(void);

/* Whether that errno says that the machine lacks the event, or that the user lacks permission. */
bool pd_perf_unsupported(int error);
bool pd_perf_denied(int error);

/* Make the event one that an ordinary user may open at perf_event_paranoid=2. */
void pd_perf_user_only(struct perf_event_attr *attr);

/* A failure in two lines: what is wrong, and the fix, which may be empty. */
struct pd_advice {
	struct pd_error fault, fix;
};

/* Explain the errno that pd_perf_open gave for the event with this name. */
void pd_perf_advise(struct pd_advice *advice, int error, const char *name,
		    const struct perf_event_attr *attr, pid_t tid);

/* The value of the sysctl kernel.perf_event_NAME, or `fallback` if it cannot be read. */
long pd_perf_setting(const char *name, long fallback);

#endif
