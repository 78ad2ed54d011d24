#include "sampling/rings.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	USUAL_RING = 512 << 10,
	TRACKING_RING = 256 << 10,
	MAX_RING_SIZE = 32 << 20,
	ALL_RINGS = 512 << 20, /* the most for all CPUs together, unless -m asks for more */
	MIN_RING_SIZE = 16 << 10,
	RINGFULS_A_SECOND = 4,
	MAX_RINGFULS_A_SECOND = 8,
	ASSUMED_RATE = 100000, /* for events whose rate cannot be known */
	SAMPLE_BYTES = 256,    /* roughly, without a stack copy */
	/* So that a new program's files are seen before it can exit, and not for every record. */
	TRACKING_WAKEUP_BYTES = 256,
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

static uint64_t bytes_a_second(const struct pd_plan *plan)
{
	uint64_t flow = 0;

	for (size_t i = 0; i < plan->sources.count; i++) {
		const struct perf_event_attr *attr = &plan->sources.items[i].event->attr;

		flow += expected_rate(attr) * PD_MAX(attr->sample_stack_user, SAMPLE_BYTES);
	}
	return flow;
}

/* A deep stack that is cut short is better than a sample lost. Only a shortage of locked memory
 * is worth halving twice. */
static void fit_stack_copies(const struct pd_rings *rings, struct pd_plan *plan)
{
	int halvings = rings->sample_ring_bytes < rings->wanted_bytes ? 2 : 1;

	if (plan->sampling->stack_bytes)
		return;
	while (halvings-- &&
	       bytes_a_second(plan) / MAX_RINGFULS_A_SECOND > rings->sample_ring_bytes)
		for (size_t i = 0; i < plan->sources.count; i++)
			plan->sources.items[i].event->attr.sample_stack_user /= 2;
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

static size_t wanted_bytes(const struct pd_plan *plan)
{
	size_t size;

	if (plan->sampling->ring_bytes)
		return PD_MAX(power_of_two_from(plan->sampling->ring_bytes), least_bytes(plan));

	size = power_of_two_from(PD_MIN(
		PD_MAX(bytes_a_second(plan) / RINGFULS_A_SECOND, USUAL_RING), MAX_RING_SIZE));
	while (size > USUAL_RING && size * pd_cpus_count(&plan->sampling->target.cpus) > ALL_RINGS)
		size /= 2;
	return size;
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
		struct pd_ring ring = { pd_event_open(&holder, 0, cpu, -1, err), cpu,
					.tracks = tracks };

		if (ring.fd < 0)
			return -1;
		ring.page = mmap(NULL, getpagesize() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				 ring.fd, 0);
		if (ring.page == MAP_FAILED) {
			close(ring.fd);
			return pd_fail_code(err, ENOBUFS, "cannot map a ring buffer");
		}
		pd_vec_push(&rings->all, ring);
	}
	return 0;
}

void pd_rings_close(struct pd_rings *rings)
{
	for (size_t i = 0; i < rings->all.count; i++) {
		struct pd_ring *ring = &rings->all.items[i];

		munmap(ring->page, getpagesize() + ring->page->data_size);
		close(ring->fd);
	}
	free(rings->all.items);
	memset(&rings->all, 0, sizeof(rings->all));
}

static int try_size(struct pd_rings *rings, const struct pd_plan *plan, size_t bytes,
		    struct pd_error *err)
{
	size_t tracking_bytes = bytes < rings->wanted_bytes ? PD_MIN(bytes / 2, TRACKING_RING)
							    : PD_MAX(bytes / 16, TRACKING_RING);

	pd_rings_close(rings);
	rings->sample_ring_bytes = bytes;
	if (add_rings(rings, plan, false, bytes, err) < 0)
		return -1;
	rings->sample_rings = rings->all.count;
	return add_rings(rings, plan, true, tracking_bytes, err);
}

int pd_rings_open(struct pd_rings *rings, struct pd_plan *plan, struct pd_error *err)
{
	size_t least = least_bytes(plan);
	struct rlimit limit = { 0 };

	rings->wanted_bytes = wanted_bytes(plan);
	for (size_t bytes = rings->wanted_bytes; bytes >= least; bytes /= 2) {
		if (try_size(rings, plan, bytes, err) == 0) {
			fit_stack_copies(rings, plan);
			return 0;
		}
		if (err->code != ENOBUFS)
			return -1;
	}
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return pd_fail(err,
		       "too little locked memory for even %zu KB a CPU: ulimit -l is %llu, "
		       "kernel.perf_event_mlock_kb is %ld; "
		       "raise either, or end this user's other recordings",
		       least >> 10, (unsigned long long)limit.rlim_cur >> 10,
		       pd_perf_setting("mlock_kb", 0));
}

int pd_rings_find(const struct pd_rings *rings, int cpu, bool tracks)
{
	for (size_t i = tracks ? rings->sample_rings : 0; i < rings->all.count; i++)
		if (rings->all.items[i].cpu == cpu)
			return rings->all.items[i].fd;
	return -1;
}

void ring_begin(struct pd_ring *ring)
{
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	if (ring->head > ring->tail)
		ring->was_full =
			ring->head - ring->tail + PD_LONGEST_RECORD > ring->page->data_size;
}

bool ring_next(struct pd_rings *rings, struct pd_ring *ring, struct pd_perf_record *record)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t size = ring->page->data_size, start = ring->tail & (size - 1);

	if (ring->tail >= ring->head)
		return false;
	*record = pd_perf_record_at(data + start, false);
	if (record->size > size - start) {
		memcpy(rings->joined, data + start, size - start);
		memcpy(rings->joined + (size - start), data, record->size - (size - start));
		record->bytes = rings->joined;
	}
	ring->tail += record->size;
	return true;
}

void ring_end(struct pd_ring *ring)
{
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
