/* The time, in nanoseconds. The kernel stamps pd's records with CLOCK_MONOTONIC. */
#ifndef PD_BASE_CLOCK_H
#define PD_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define PD_MILLISECOND UINT64_C(1000000)
#define PD_SECOND (1000 * PD_MILLISECOND)

static inline uint64_t pd_nanoseconds(struct timespec time)
{
	return time.tv_sec < 0 ? 0 : time.tv_sec * PD_SECOND + time.tv_nsec;
}

/* 0 for a clock that is not there. */
static inline uint64_t pd_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return pd_nanoseconds(now);
}

#endif
