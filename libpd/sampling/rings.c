#include "sampling/rings.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/compose.h"
#include "sampling/open.h"
#include "sampling/scheduling.h"

enum {
	USUAL_RING = 512 << 10,
	TRACKING_RING = 256 << 10,
	LOW_RATE = 25,
	LOW_RATE_TRACKING_RING = 2 << 20,
	ALL_TRACKING_RINGS = 16 << 20,
	MAX_RING_SIZE = 32 << 20,
	ALL_RINGS = 512 << 20, /* the most for all CPUs together, unless -m asks for more */
	MIN_RING_SIZE = 16 << 10,
	RINGFULS_A_SECOND = 4,
	MIN_TRACKING_RING = 32 << 10,
	MIN_STACK_COPY = 8 << 10,
	ASSUMED_RATE = 100000, /* for events whose rate cannot be known */
	SAMPLE_BYTES = 256,    /* roughly, without a stack copy */
	/* So that a new program's files are seen before it can exit, and a forked interpreter
	 * before its first sample. */
	TRACKING_WAKEUP_BYTES = 48,
};

static size_t power_of_two_from(size_t bytes)
{
	size_t size = getpagesize();

	while (size < bytes)
		size *= 2;
	return size;
}

static uint64_t expected_rate(const struct perf_event_attr *attr)
{
	bool is_clock =
		attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;

	if (attr->freq || !attr->sample_period)
		return attr->sample_period;
	return is_clock ? PD_MIN(PD_SECOND / attr->sample_period, ASSUMED_RATE) : ASSUMED_RATE;
}

uint64_t pd_highest_rate(const struct pd_plan *plan)
{
	uint64_t rate = 0;

	for (size_t i = 0; i < plan->sources.count; i++)
		rate = PD_MAX(rate, expected_rate(&plan->sources.items[i].event->attr));
	return rate;
}

static uint64_t bytes_a_second(const struct pd_plan *plan)
{
	uint64_t flow = 0;

	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct perf_event_attr *attr = &plan->sources.items[i].event->attr;

		flow += expected_rate(attr) * PD_MAX(attr->sample_stack_user, SAMPLE_BYTES);
	}
	return flow;
}

/* A ring too small for two of the largest samples would lose nearly all. */
static size_t least_bytes(const struct pd_plan *plan)
{
	size_t least = MIN_RING_SIZE;

	for (size_t i = 0; i < plan->sources.count; i++)
		least = PD_MAX(
			least,
			2 * ((size_t)plan->sources.items[i].event->attr.sample_stack_user + 2048));
	return power_of_two_from(least);
}

/* Halve a ring's size, down to `least`, until one for each CPU fits in `all`. */
static size_t fit_rings(size_t size, size_t least, size_t cpus, size_t all)
{
	while (size > least && size * cpus > all)
		size /= 2;
	return size;
}

static size_t wanted_bytes(const struct pd_plan *plan)
{
	size_t size;

	if (plan->sampling->ring_bytes)
		return PD_MAX(power_of_two_from(plan->sampling->ring_bytes), least_bytes(plan));

	size = power_of_two_from(PD_MIN(
		PD_MAX(bytes_a_second(plan) / RINGFULS_A_SECOND, USUAL_RING), MAX_RING_SIZE));
	return fit_rings(size, USUAL_RING, pd_cpus_count(&plan->sampling->target.cpus), ALL_RINGS);
}

/* Fails with ENOBUFS if locked memory is short. */
static int add_rings(struct pd_rings *rings, const struct pd_plan *plan, bool tracks, size_t bytes,
		     struct pd_error *err)
{
	const struct pd_target *target = &plan->sampling->target;
	struct pd_event holder = {
		plan->sources.items[0].event->name,
		.attr = { PERF_TYPE_SOFTWARE, sizeof(holder.attr), PERF_COUNT_SW_DUMMY,
			  .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1, .watermark = 1,
			  .use_clockid = 1,
			  .wakeup_watermark = tracks ? TRACKING_WAKEUP_BYTES : bytes / 4,
			  .clockid = CLOCK_MONOTONIC },
	};

	pd_cpus_each(cpu, tracks ? &target->online : &target->cpus) {
		struct pd_ring ring = { .fd = pd_event_open(&holder, 0, cpu, -1, err) };

		if (ring.fd < 0)
			return -1;
		ring.page = mmap(NULL, getpagesize() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				 ring.fd, 0);
		if (ring.page == MAP_FAILED) {
			close(ring.fd);
			return pd_fail_code(err, ENOBUFS, "cannot map a ring buffer");
		}
		*pd_vec_at(&rings->all, 2 * cpu + tracks) = ring;
	}
	return 0;
}

void pd_ring_report_losses(const struct pd_ring *ring, int cpu)
{
	struct pd_event event = {
		"dummy",
		.attr = { PERF_TYPE_SOFTWARE, sizeof(event.attr), PERF_COUNT_SW_DUMMY,
			  .sample_type = PD_COMMON_SAMPLE_TYPE, .exclude_kernel = 1,
			  .exclude_hv = 1, .comm = 1, .sample_id_all = 1, .use_clockid = 1,
			  .clockid = CLOCK_MONOTONIC },
	};
	struct pd_error ignored;
	int fd = pd_event_open(&event, 0, cpu, -1, &ignored);
	char name[16];

	if (fd < 0)
		return;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0 && prctl(PR_GET_NAME, name) == 0) {
		pd_bind_thread(cpu);
		prctl(PR_SET_NAME, name);
		pd_unbind_thread((pid_t)syscall(SYS_gettid));
	}
	close(fd);
}

void pd_rings_close(struct pd_rings *rings)
{
	for (size_t i = 0; i < rings->all.count; i++) {
		struct pd_ring *ring = &rings->all.items[i];

		if (!ring->page)
			continue;
		munmap(ring->page, getpagesize() + ring->page->data_size);
		close(ring->fd);
	}
	free(rings->all.items);
	memset(&rings->all, 0, sizeof(rings->all));
}

/* The larger it is, the less often a reader must look at it among short processes. At a low rate
 * that is most of the cost, and few samples fall between two looks. */
static size_t wanted_tracking_bytes(const struct pd_plan *plan)
{
	if (pd_highest_rate(plan) > LOW_RATE)
		return TRACKING_RING;
	return fit_rings(LOW_RATE_TRACKING_RING, TRACKING_RING,
			 pd_cpus_count(&plan->sampling->target.online), ALL_TRACKING_RINGS);
}

/* Where locked memory is short, the ring for mappings shrinks first. */
static int try_size(struct pd_rings *rings, const struct pd_plan *plan, size_t bytes,
		    struct pd_error *err)
{
	size_t tracking = PD_MAX(bytes / 16, wanted_tracking_bytes(plan));

	rings->bytes = bytes;
	do {
		pd_rings_close(rings);
		if (add_rings(rings, plan, false, bytes, err) < 0)
			return -1;
		if (add_rings(rings, plan, true, tracking, err) == 0)
			return 0;
		tracking /= 2;
	} while (err->code == ENOBUFS && tracking >= PD_MAX(bytes / 16, MIN_TRACKING_RING));
	return -1;
}

/* Gives the new size, or 0 if the user chose it or it is as small as is useful. */
static uint32_t halve_stack_copies(struct pd_plan *plan)
{
	uint32_t size = 0;

	for (size_t i = 0; i < plan->sources.count && !plan->sampling->stack_bytes; i++) {
		struct perf_event_attr *attr = &plan->sources.items[i].event->attr;

		if (attr->sample_stack_user > MIN_STACK_COPY)
			size = attr->sample_stack_user /= 2;
	}
	return size;
}

int pd_rings_open(struct pd_rings *rings, struct pd_plan *plan, struct pd_error *err)
{
	struct rlimit limit = { 0 };
	uint32_t copy = 0;

	rings->wanted_bytes = wanted_bytes(plan);
	for (size_t bytes = rings->wanted_bytes; try_size(rings, plan, bytes, err) < 0;
	     bytes /= 2) {
		if (err->code != ENOBUFS)
			return -1;
		if (bytes > least_bytes(plan) || (copy = halve_stack_copies(plan)))
			continue;
		getrlimit(RLIMIT_MEMLOCK, &limit);
		return pd_fail(err,
			       "too little locked memory for even %zu KB a CPU: ulimit -l is %llu, "
			       "kernel.perf_event_mlock_kb is %ld; "
			       "raise either, or end this user's other recordings",
			       bytes >> 10, (unsigned long long)limit.rlim_cur >> 10,
			       pd_perf_setting("mlock_kb", 0));
	}
	if (copy && plan->sampling->note)
		plan->sampling->note(
			"locked memory is short, so only %u KB of each stack is copied and "
			"deeper ones are cut; raise ulimit -l",
			copy >> 10);
	return 0;
}
