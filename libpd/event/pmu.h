/* This machine's performance monitoring units, as sysfs describes them. */
#ifndef PD_EVENT_PMU_H
#define PD_EVENT_PMU_H

#include "procfs/sysfs.h"

struct pd_pmu {
	char *name;
	char *path; /* its folder, with format/ and events/ */
	uint32_t type;
	char *cpus;	/* where it may be opened, or NULL for anywhere */
	bool core;	/* it counts the generic hardware events */
	bool whole_cpu; /* it counts for a package or a device */
};

struct pd_pmus {
	PD_VEC(struct pd_pmu) all;
	size_t cores; /* more than 1 on a hybrid CPU, 0 without hardware counters */
};

void pd_pmus_load(struct pd_pmus *pmus);
void pd_pmus_release(struct pd_pmus *pmus);

/* How many branches the CPU keeps, the least if its cores differ; 0 if sysfs does not say. */
uint32_t pd_pmus_lbr_depth(void);

/* Whether a user who writes "name/.../" means this PMU: "imc" means every "uncore_imc_N". */
bool pd_pmu_is_called(const struct pd_pmu *pmu, const char *name);

/* The terms that a named event stands for, to be freed; or NULL. */
char *pd_pmu_event_terms(const struct pd_pmu *pmu, struct pd_str name);

struct pd_names pd_pmu_event_names(const struct pd_pmu *pmu);

#endif
