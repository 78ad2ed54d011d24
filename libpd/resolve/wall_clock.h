/* When, by this machine's wall clock, something in a recording happened at the latest. Few
 * recordings say so, but the time of their file and the kernel's clock each give a bound. */
#ifndef PD_RESOLVE_WALL_CLOCK_H
#define PD_RESOLVE_WALL_CLOCK_H

#include "base/clock.h"
#include "perfdata/recording.h"

/* Wall times are nanoseconds since 1970. */
struct pd_wall_clock {
	uint64_t written, booted; /* wall times: of the file's last write, and of this boot */
	uint64_t first, last;	  /* sample times; 0 if the recording does not say */

	/* One moment on both clocks, once it has been sought; zeroes if it cannot be had. */
	uint64_t wall, sample_time;
	bool sought;
	const struct pd_recording *recording;
};

struct pd_wall_clock pd_wall_clock_of(const struct pd_recording *recording);

/* The latest wall time that a sample time can have, going by the file alone. Here and below, time
 * 0, that of a made-up record, stands for the start. */
uint64_t pd_wall_clock_bound(const struct pd_wall_clock *clock, uint64_t sample_time);

/* The earliest wall time that a sample time can have, on this boot or any other; 0 if unknown. */
uint64_t pd_wall_clock_earliest(const struct pd_wall_clock *clock, uint64_t sample_time);

/* Whether a wall time is known to come after a sample time. One call may take 20 ms. */
bool pd_wall_clock_is_after(struct pd_wall_clock *clock, uint64_t wall, uint64_t sample_time);

#endif
