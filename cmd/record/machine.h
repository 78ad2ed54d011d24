/* Facts about this machine that several parts of the recorder need. */
#ifndef PD_RECORD_MACHINE_H
#define PD_RECORD_MACHINE_H

#include <sys/utsname.h>
#include <time.h>

#include "unwind/unwind.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

/* In nanoseconds. Records are stamped by CLOCK_MONOTONIC. */
static inline uint64_t machine_time(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static inline enum pd_arch machine_arch(void)
{
	struct utsname names;

	uname(&names);
	return pd_arch_named(names.machine);
}

#endif
