/* Processes chosen by name and by user. The kernel cannot choose so: the recorder samples every
 * task and asks here, and a counter looks for new processes from time to time. */
#ifndef PD_SAMPLING_SELECTION_H
#define PD_SAMPLING_SELECTION_H

#include <sys/types.h>

#include "base/error.h"
#include "base/table.h"
#include "perf/record.h"
#include "procfs/sysfs.h"

/* All zeroes takes every process. */
struct pd_selection {
	struct pd_names names;
	bool has_user;
	uid_t uid;
};

/* Names have commas between them, and a star is any text. A user is a name or a number. */
int pd_selection_add_names(struct pd_selection *selection, const char *list, struct pd_error *err);
int pd_selection_set_user(struct pd_selection *selection, const char *user, struct pd_error *err);

static inline bool pd_selects(const struct pd_selection *selection)
{
	return selection->names.all.count || selection->has_user;
}

/* Whether it takes a running process. It never takes the caller. */
bool pd_selection_has_process(const struct pd_selection *selection, pid_t pid);

/* Whose each process is, kept past its end. All zeroes is empty. */
struct pd_owners {
	struct pd_map by_pid;
	uint64_t next_sweep;
};

/* Give it each record as it leaves its ring, while its process may still be there. */
void pd_owners_preview(struct pd_owners *owners, const struct pd_perf_record *record);
void pd_owners_release(struct pd_owners *owners);

/* Whether it takes a sample of the process that has this name at this time. */
bool pd_selection_has_sample(const struct pd_selection *selection, struct pd_owners *owners,
			     pid_t pid, struct pd_str name, uint64_t time);

#endif
