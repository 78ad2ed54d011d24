/* The control groups of the hierarchy that perf events follow: cgroup v2, or v1's perf_event. */
#ifndef PD_PROCFS_CGROUPS_H
#define PD_PROCFS_CGROUPS_H

#include "base/error.h"
#include "procfs/tasks.h"

struct pd_cgroup {
	uint64_t id; /* as samples give it */
	char *path;  /* from the hierarchy's root, as "/system.slice/cron.service" */
};

struct pd_cgroups {
	char *root;		      /* where it is mounted; NULL if it is not */
	PD_VEC(struct pd_cgroup) all; /* without the root; each comes before those below it */
};

void pd_cgroups_read(struct pd_cgroups *cgroups);
void pd_cgroups_release(struct pd_cgroups *cgroups);

/* The folder of the cgroup that a user means: by its path, its last name, the name of a systemd
 * unit, or the start of a container's id. The caller frees it. */
char *pd_cgroup_find(const char *name, struct pd_error *err);

/* Append the processes in that folder and below it. */
void pd_cgroup_processes(const char *folder, pd_task_ids *pids);

#endif
