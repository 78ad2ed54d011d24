/* Sets of CPUs, written as the kernel and perf write them: "0-3,8". */
#ifndef PD_PROCFS_CPUS_H
#define PD_PROCFS_CPUS_H

#include "base/error.h"
#include "base/str.h"

#define PD_MAX_CPUS 8192

#define PD_ONLINE_CPUS "/sys/devices/system/cpu/online"

/* All zeroes is empty. */
struct pd_cpus {
	uint64_t bits[PD_MAX_CPUS / 64];
};

static inline bool pd_cpus_has(const struct pd_cpus *cpus, int cpu)
{
	return cpu >= 0 && cpu < PD_MAX_CPUS && cpus->bits[cpu / 64] >> cpu % 64 & 1;
}

/* The lowest member above `cpu`, or -1. */
int pd_cpus_next(const struct pd_cpus *cpus, int cpu);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the variable. */
#define pd_cpus_each(cpu, cpus)                                                                    \
	for (int cpu = pd_cpus_next(cpus, -1); (cpu) >= 0; (cpu) = pd_cpus_next(cpus, cpu))
/* NOLINTEND(bugprone-macro-parentheses) */

int pd_cpus_count(const struct pd_cpus *cpus);

/* Add the CPUs of a list, which may be empty. False if it is malformed. */
bool pd_cpus_parse(struct pd_cpus *cpus, struct pd_str list);

/* Add the CPUs that a file in sysfs lists. Returns 0, or -1 with *err set. */
int pd_cpus_read(struct pd_cpus *cpus, const char *path, struct pd_error *err);

#endif
