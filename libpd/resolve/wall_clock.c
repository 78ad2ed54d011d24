#include "resolve/wall_clock.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perfdata/features.h"

enum {
	DRIFT = 5000, /* the clocks part by at most one in so many nanoseconds */
	ROUGH_DRIFT = 1000,
	ROUGH_SECONDS = 60
};

struct pd_wall_clock pd_wall_clock_of(const struct pd_recording *recording)
{
	struct pd_cursor times = pd_feature_cursor(recording, PD_FEATURE_SAMPLE_TIME);
	struct pd_cursor reference = pd_feature_cursor(recording, PD_FEATURE_CLOCK_DATA);
	uint64_t now = pd_clock(CLOCK_REALTIME);
	struct pd_wall_clock clock = { .written = recording->written ?: UINT64_MAX,
				       .booted = now - pd_clock(CLOCK_BOOTTIME),
				       .recording = recording };

	clock.first = pd_take_u64(&times);
	clock.last = pd_take_u64(&times);
	pd_take_u64(&reference); /* its version, and the clock's id */
	clock.wall = pd_take_u64(&reference);
	clock.sample_time = pd_take_u64(&reference);
	clock.sought = !reference.overrun;
	return clock;
}

/* No system call reads the clock of perf events, so have the kernel stamp a record: that of this
 * thread taking the name that it has. 0 if that is not allowed. */
static uint64_t read_event_clock(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_SAMPLE_TIME,
					.sample_id_all = 1,
					.comm = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	size_t page = getpagesize();
	char *ring = fd < 0 ? MAP_FAILED : mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, fd, 0),
	     name[16];
	uint64_t time = 0;

	if (ring != MAP_FAILED) {
		struct pd_perf_record record;

		prctl(PR_GET_NAME, name);
		prctl(PR_SET_NAME, name);
		record = pd_perf_record_at(ring + page, false);
		if (record.type == PERF_RECORD_COMM)
			time = pd_load_u64(record.bytes + record.size - sizeof(time), false);
		munmap(ring, 2 * page);
	}
	if (fd >= 0)
		close(fd);
	return time;
}

/* For a recording from an earlier boot this gives times in this one, which are later still. */
static void compare_clocks(struct pd_wall_clock *clock)
{
	const struct pd_perf_events *events = &clock->recording->events;

	if (!events->all.count)
		return;
	clock->sample_time = events->all.items[0]->attr.use_clockid
				     ? pd_clock(events->all.items[0]->attr.clockid)
				     : read_event_clock();
	clock->wall = pd_clock(CLOCK_REALTIME);
	clock->sought = true;
}

uint64_t pd_wall_clock_bound(const struct pd_wall_clock *clock, uint64_t sample_time)
{
	uint64_t time = sample_time ?: clock->first;

	return clock->written -
	       (time && time < clock->last ? PD_MIN(clock->written, clock->last - time) : 0);
}

uint64_t pd_wall_clock_earliest(const struct pd_wall_clock *clock, uint64_t sample_time)
{
	uint64_t slack = PD_SECOND + sample_time / ROUGH_DRIFT;
	uint64_t latest = pd_wall_clock_bound(clock, sample_time);

	if (!sample_time || !clock->last || clock->written == UINT64_MAX)
		return 0;
	/* If that cannot be this boot's time, perf may have taken a while to finish the file. */
	if (clock->booted + sample_time - slack > latest)
		return latest - PD_MIN(latest, ROUGH_SECONDS * PD_SECOND);
	return clock->booted + sample_time - slack;
}

bool pd_wall_clock_is_after(struct pd_wall_clock *clock, uint64_t wall, uint64_t sample_time)
{
	uint64_t time = sample_time ?: clock->first, apart;

	if (wall > pd_wall_clock_bound(clock, time))
		return true;
	/* Sample times count roughly from the boot, which settles it for all but recent files. */
	if (!time || (!clock->sought &&
		      wall + ROUGH_SECONDS * PD_SECOND + time / ROUGH_DRIFT < clock->booted + time))
		return false;
	if (!clock->sought)
		compare_clocks(clock);
	apart = PD_MAX(time, clock->sample_time) - PD_MIN(time, clock->sample_time);
	return clock->sample_time &&
	       wall > clock->wall + (time - clock->sample_time) + apart / DRIFT + PD_MILLISECOND;
}
