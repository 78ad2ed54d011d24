#include "sampling/sampler.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/compose.h"
#include "perf/file.h"
#include "runtime/processes.h"
#include "sampling/attach.h"
#include "sampling/open.h"
#include "sampling/scheduling.h"
#include "sampling/synthesize.h"

/* A record is written out within two rounds. With few records, waking costs more than they do.
 * But a JIT's map is first read for a record, so at high rates a long round would cost names. */
#define ROUND (50 * PD_MILLISECOND)
#define QUIET_ROUND (125 * PD_MILLISECOND)
#define QUIET_RATE 200
#define QUIET_RECORDS_A_SECOND 800

static int open_readers(struct pd_sampler *sampler, struct pd_error *err)
{
	sampler->reading.wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (sampler->reading.wakeup < 0)
		return pd_fail_errno(err, "cannot make an eventfd: %m");
	sampler->reading.plan = &sampler->plan;
	sampler->reading.wanted_ring_bytes = sampler->rings.wanted_bytes;
	pd_cpus_each(cpu, &sampler->plan.sampling->target.online) {
		struct pd_cpu_reader *reader = pd_vec_at(&sampler->readers, sampler->readers.count);

		reader->shared = &sampler->reading;
		reader->cpu = cpu;
		memcpy(reader->rings, pd_ring_of(&sampler->rings, cpu, false),
		       sizeof(reader->rings));
		if (pd_cpu_reader_open(reader, err) < 0)
			return -1;
	}
	return 0;
}

int pd_sampler_open(struct pd_sampler *sampler, pid_t workload, struct pd_error *err)
{
	struct pd_plan *plan = &sampler->plan;

	pd_raise_descriptor_limit(); /* the workload has been forked, and keeps its own */
	if (pd_rings_open(&sampler->rings, plan, err) < 0 || open_readers(sampler, err) < 0 ||
	    pd_attach_all(plan, &sampler->rings, workload, &sampler->has_duplicates, err) < 0) {
		pd_attach_close(plan);
		return err->code == EMFILE ? pd_attach_fail_descriptors(plan, err) : -1;
	}
	pd_plan_settle(plan);
	return 0;
}

static void list_processes(const struct pd_plan *plan, pd_task_ids *pids)
{
	const struct pd_target *target = &plan->sampling->target;
	struct pd_task_status status;

	if (target->scope == PD_SCOPE_CPUS || pd_plan_tracker(plan)->sees_all)
		pd_list_processes(pids);
	else
		pd_target_processes(target, pids);
	for (size_t i = 0; i < target->tids.count; i++)
		if (pd_task_status(target->tids.items[i], &status) &&
		    !pd_task_ids_has(pids, status.pid))
			pd_vec_push(pids, status.pid);
}

static bool sees_kernel(const struct pd_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++)
		if (!plan->sources.items[i].event->attr.exclude_kernel)
			return true;
	return false;
}

/* Changes are tracked from before /proc is read, and are applied on top of what it says. */
int pd_sampler_start(struct pd_sampler *sampler, struct pd_error *err)
{
	const struct pd_plan *plan = &sampler->plan;
	const struct pd_sampling *sampling = plan->sampling;
	pd_task_ids ids = { 0 };

	sampler->reading.threads =
		(long)(pd_plan_tracker(plan)->fds.count / sampler->readers.count);
	for (size_t i = 0; i < sampler->readers.count; i++)
		if (pd_cpu_reader_start(&sampler->readers.items[i], err) < 0)
			return -1;
	pd_attach_enable(plan, true);
	if (sees_kernel(plan)) {
		pd_synthesize_kernel(&sampler->synthesized);
		pd_synthesize_bpf(&sampler->synthesized);
	}
	if (pd_plan_tracker(plan)->event->attr.cgroup)
		pd_synthesize_cgroups(&sampler->synthesized);
	list_processes(plan, &ids);
	for (size_t i = 0; i < ids.count; i++)
		pd_synthesize_process(&sampler->synthesized, ids.items[i], sampling->data_mappings,
				      0);
	pd_attach_enable(plan, false);
	ids.count = 0;
	if (sampling->blocked)
		pd_target_threads(&sampling->target, &ids);
	for (size_t i = 0; i < ids.count; i++)
		pd_synthesize_blocked(&sampler->synthesized, plan, ids.items[i]);
	free(ids.items);
	sampler->round_began = pd_clock(CLOCK_MONOTONIC);
	sampler->round_due = sampler->round_began + ROUND;
	return 0;
}

/* The kernel reports an overflow with the next record that fits, and now there will be none. Its
 * own count makes up for that, but it can also rise while no ring is full. */
static void stop_readers(struct pd_sampler *sampler)
{
	uint64_t reported = 0, overflowed = 0;
	bool was_full = false;

	for (size_t i = 0; i < sampler->readers.count; i++) {
		struct pd_cpu_reader *reader = &sampler->readers.items[i];

		pd_cpu_reader_stop(reader);
		reported += reader->overflowed;
		sampler->dropped += reader->dropped;
		was_full |= reader->was_full;
	}
	if (was_full)
		overflowed = pd_attach_count_lost(&sampler->plan);
	if (overflowed > reported)
		pd_compose_lost(&sampler->synthesized, overflowed - reported, false,
				(struct pd_sample_id){ 0 });
}

/* Whether every reader has emptied its rings since it was asked. One that is a whole round late may
 * be shut out of its CPU by a real-time task. */
static bool all_have_answered(struct pd_sampler *sampler, bool overdue)
{
	bool all = true;

	for (size_t i = 0; i < sampler->readers.count; i++) {
		const struct pd_cpu_reader *reader = &sampler->readers.items[i];

		if (pd_cpu_reader_has_answered(reader))
			continue;
		all = false;
		if (overdue)
			pd_fetch_thread(reader->tid);
	}
	return all;
}

/* So that the readers turn their alarms on. */
static void tell_of_runtimes(struct pd_sampler *sampler)
{
	const struct pd_runtimes *runtimes = sampler->plan.sampling->runtimes;
	bool has_runtimes = runtimes && runtimes->running;

	for (size_t i = 0; has_runtimes && i < sampler->readers.count; i++)
		if (!sampler->readers.items[i].alarm.is_on && sampler->readers.items[i].capture)
			eventfd_write(sampler->readers.items[i].wakeup, 1);
}

/* A round's records are taken after its end, so the first tells nothing. */
static void begin_round(struct pd_sampler *sampler, uint64_t now)
{
	sampler->is_quiet =
		sampler->reading.round && pd_highest_rate(&sampler->plan) <= QUIET_RATE &&
		sampler->taken * PD_SECOND < QUIET_RECORDS_A_SECOND * (now - sampler->round_began);
	sampler->round_began = now;
	sampler->round_due = now + ROUND;
	sampler->taken = 0;
}

/* Wait until a reader has news or the round is over. Idle CPUs are never woken. */
static void wait_for_records(struct pd_sampler *sampler)
{
	uint64_t patience = sampler->before_wait ? sampler->before_wait(sampler->context) : 0;
	uint64_t now = pd_clock(CLOCK_MONOTONIC);
	uint64_t due = PD_MIN(sampler->round_due, now + (patience ?: QUIET_ROUND));
	struct timespec left = { .tv_nsec = due - PD_MIN(now, due) };
	bool is_due;
	eventfd_t count;

	tell_of_runtimes(sampler);
	ppoll(&(struct pollfd){ sampler->reading.wakeup, .events = POLLIN }, 1, &left, NULL);
	eventfd_read(sampler->reading.wakeup, &count);
	now = pd_clock(CLOCK_MONOTONIC);
	is_due = now >= sampler->round_due;
	if (is_due)
		begin_round(sampler, now);
	if (sampler->ending) {
		stop_readers(sampler);
		sampler->state = PD_ROUND_LAST;
	} else if (is_due && sampler->state == PD_ROUND_RUNS) {
		for (size_t i = 0; i < sampler->readers.count; i++)
			pd_cpu_reader_request(&sampler->readers.items[i]);
		sampler->state = PD_ROUND_REQUESTED;
		is_due = false;
	}
	if (sampler->state == PD_ROUND_REQUESTED && all_have_answered(sampler, is_due)) {
		sampler->state = PD_ROUND_ANSWERED;
		/* Only now, so that a late reader is moved before its ring is full. */
		if (sampler->is_quiet)
			sampler->round_due = sampler->round_began + QUIET_ROUND;
	}
	for (size_t i = 0; i < sampler->readers.count; i++)
		pd_cpu_reader_look(&sampler->readers.items[i]);
	sampler->next_reader = 0;
}

/* After a loss of mappings, those of each process are read from /proc when it is next sampled. */
static void mend_mappings(struct pd_sampler *sampler, const struct pd_perf_record *record)
{
	int32_t pid;

	if (pd_perf_lost_mappings(record)) {
		sampler->lost_mappings = true;
		pd_map_release(&sampler->reread, NULL);
	} else if (sampler->lost_mappings && record->type == PERF_RECORD_SAMPLE) {
		pid = pd_composed_sample_pid(record);
		if (pid > 0 && !pd_map_put(&sampler->reread, pid, sampler))
			pd_synthesize_process(&sampler->synthesized, pid,
					      sampler->plan.sampling->data_mappings,
					      pd_clock(CLOCK_MONOTONIC));
	}
}

/* For a thread that was blocked at the start: replace its sample by a capture, if it has one. */
static bool capture_blocked(struct pd_sampler *sampler, struct pd_perf_record *record)
{
	struct pd_runtimes *runtimes = sampler->plan.sampling->runtimes;
	const struct pd_interpreter *interpreter =
		runtimes ? pd_runtimes_get(runtimes, pd_composed_sample_pid(record)) : NULL;
	const struct pd_perf_event *event = pd_perf_record_event(&sampler->plan.opened, record);
	struct pd_perf_sample sample;
	size_t size;

	if (!interpreter || !event || !pd_perf_parse_sample(event, record, &sample) ||
	    (!sampler->capture && !(sampler->capture = pd_capture_new())))
		return false;
	size = pd_capture_sample(sampler->capture, interpreter, &sample, PD_READ_BLOCKED,
				 sampler->capture->sample_room);
	if (size)
		*record = pd_perf_record_at(
			pd_arena_copy(&sampler->lasting, sampler->capture->sample_room, size),
			false);
	return size;
}

/* The buffer may move as it grows, so the record is copied. */
static bool take_synthesized(struct pd_sampler *sampler, struct pd_perf_record *record)
{
	if (sampler->synthesized_at == sampler->synthesized.len)
		return false;
	*record = pd_perf_record_at(sampler->synthesized.ptr + sampler->synthesized_at, false);
	sampler->next_is_captured = record->type == PERF_RECORD_SAMPLE &&
				    !sampler->next_is_captured && capture_blocked(sampler, record);
	if (sampler->next_is_captured)
		return true;
	record->bytes = pd_arena_copy(&sampler->lasting, record->bytes, record->size);
	sampler->synthesized_at += record->size;
	if (sampler->synthesized_at == sampler->synthesized.len) {
		pd_buf_release(&sampler->synthesized);
		sampler->synthesized_at = 0;
	}
	return true;
}

bool pd_sampler_next(struct pd_sampler *sampler, struct pd_perf_record *record)
{
	static const struct perf_event_header round = { PD_RECORD_FINISHED_ROUND, 0,
							sizeof(round) };

	for (; !take_synthesized(sampler, record); wait_for_records(sampler)) {
		for (; sampler->next_reader < sampler->readers.count; sampler->next_reader++) {
			if (pd_cpu_reader_take(&sampler->readers.items[sampler->next_reader],
					       record)) {
				mend_mappings(sampler, record);
				sampler->taken++;
				return true;
			}
		}
		if (sampler->state == PD_ROUND_LAST)
			return false;
		if (sampler->state == PD_ROUND_ANSWERED) {
			sampler->state = PD_ROUND_RUNS;
			sampler->reading.round++;
			*record = pd_perf_record_at(&round, false);
			break;
		}
	}
	return true;
}

void pd_sampler_disable(struct pd_sampler *sampler)
{
	pd_attach_disable(&sampler->plan);
}

void pd_sampler_end(struct pd_sampler *sampler)
{
	sampler->ending = true;
	eventfd_write(sampler->reading.wakeup, 1);
}

void pd_sampler_close(struct pd_sampler *sampler)
{
	for (size_t i = 0; i < sampler->readers.count; i++)
		pd_cpu_reader_close(&sampler->readers.items[i]);
	if (sampler->reading.plan)
		close(sampler->reading.wakeup);
	free(sampler->readers.items);
	pd_buf_release(&sampler->synthesized);
	pd_capture_free(sampler->capture);
	pd_arena_release(&sampler->lasting);
	pd_map_release(&sampler->reread, NULL);
	pd_attach_close(&sampler->plan);
	pd_rings_close(&sampler->rings);
	pd_plan_release(&sampler->plan);
}
