#include "sampling/sampler.h"

#include <errno.h>
#include <poll.h>

#include "base/clock.h"
#include "sampling/attach.h"
#include "sampling/signals.h"
#include "sampling/synthesize.h"

/* A record is written out within two rounds. */
#define ROUND (50 * PD_MILLISECOND)
/* New mappings are looked at at once, but in a storm of them only this often. */
#define TRACKING_PAUSE (10 * PD_MILLISECOND)

enum {
	MAX_PROMPT_WAKEUPS = 100,
	POLL_SIGNALS = 0,
	POLL_OUTPUT,
	POLL_RINGS,
};

static void list_processes(const struct pd_target *target, pd_task_ids *pids)
{
	struct pd_task_status status;

	if (target->scope == PD_SCOPE_CPUS)
		pd_list_processes(pids);
	for (size_t i = 0; i < target->pids.count; i++)
		pd_vec_push(pids, target->pids.items[i]);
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

/* No round ends meanwhile, so what changes during the census is applied on top of it. */
static void take_census(struct session *session)
{
	struct collector *collector = &session->collector;
	pd_task_ids pids = { 0 };

	if (sees_kernel(&session->plan)) {
		pd_synthesize_kernel(&collector->batch);
		pd_synthesize_bpf(&collector->batch);
	}
	list_processes(&session->opt.sampling.target, &pids);
	for (size_t i = 0; i < pids.count; i++) {
		pd_synthesize_process(&collector->batch, pids.items[i],
				      pd_plan_tracker(&session->plan)->event->attr.mmap_data);
		collect(collector, false);
	}
	free(pids.items);
}

static void find_blocked_threads(struct session *session)
{
	pd_task_ids tids = { 0 };

	pd_target_threads(&session->opt.sampling.target, &tids);
	for (size_t i = 0; i < tids.count; i++) {
		pd_synthesize_blocked(&session->collector.batch, &session->plan, tids.items[i]);
		collect(&session->collector, false);
	}
	free(tids.items);
}

void session_begin(struct session *session)
{
	session->collector = (struct collector){ &session->plan, &session->rings,
						 .queue = &session->worker.queue };
	pd_attach_enable(&session->plan, true);
	take_census(session);
	pd_attach_enable(&session->plan, false);
	if (session->opt.sampling.blocked)
		find_blocked_threads(session);
}

/* The output is there only to show a pipe whose reader has left, even if nothing is written. */
static struct pollfd *make_poll_set(const struct session *session)
{
	const struct pd_rings *rings = &session->rings;
	struct pollfd *set = pd_alloc(POLL_RINGS + rings->all.count, sizeof(*set));

	set[POLL_SIGNALS] = (struct pollfd){ session->signals, .events = POLLIN };
	set[POLL_OUTPUT] = (struct pollfd){ .fd = session->sink.fd };
	for (size_t i = 0; i < rings->all.count; i++)
		set[POLL_RINGS + i] = (struct pollfd){ rings->all.items[i].fd, .events = POLLIN };
	return set;
}

static void wait_for_work(const struct session *session, struct pollfd *set, uint64_t round_ends,
			  bool prompt)
{
	const struct pd_rings *rings = &session->rings;
	uint64_t now = pd_clock(CLOCK_MONOTONIC), left = round_ends - PD_MIN(now, round_ends);
	struct timespec timeout = { .tv_nsec = prompt ? left : PD_MIN(left, TRACKING_PAUSE) };

	ppoll(set, POLL_RINGS + (prompt ? rings->all.count : rings->sample_rings), &timeout, NULL);
}

static bool take_tracking_wakeup(const struct pd_rings *rings, struct pollfd *set)
{
	bool woke = false;

	for (size_t i = rings->sample_rings; i < rings->all.count; i++) {
		woke |= set[POLL_RINGS + i].revents;
		set[POLL_RINGS + i].revents = 0;
	}
	return woke;
}

static bool must_stop(struct session *session, const struct pollfd *set, bool ends_round)
{
	if (set[POLL_OUTPUT].revents && !session->sink.error)
		session->sink.error = EPIPE;
	return session->sink.error || session->worker.full ||
	       (set[POLL_SIGNALS].revents && pd_signals_take(session->signals)) ||
	       (ends_round && pd_target_ended(&session->opt.sampling.target));
}

bool session_run(struct session *session)
{
	uint64_t round_ends = pd_clock(CLOCK_MONOTONIC) + ROUND;
	struct pollfd *set = make_poll_set(session);
	int prompt_wakeups = MAX_PROMPT_WAKEUPS;
	bool stopped = false, ended = false;

	while (!stopped && !ended) {
		uint64_t now;
		bool ends_round;

		wait_for_work(session, set, round_ends, prompt_wakeups > 0);
		prompt_wakeups -= take_tracking_wakeup(&session->rings, set);
		now = pd_clock(CLOCK_MONOTONIC);
		ends_round = now >= round_ends;
		collect(&session->collector, ends_round);
		if (ends_round) {
			round_ends = now + ROUND;
			prompt_wakeups += prompt_wakeups < MAX_PROMPT_WAKEUPS;
		}
		stopped = must_stop(session, set, ends_round);
		ended = session->opt.workload && set[POLL_SIGNALS].revents &&
			pd_workload_poll(&session->workload);
	}
	free(set);
	return !stopped;
}

/* timeout(1) and others send their signal twice, so only one that comes later is a second Ctrl-C.
 */
static void join_worker(struct session *session)
{
	uint64_t patience = pd_clock(CLOCK_REALTIME) + PD_SECOND / 2;
	struct timespec until = { patience / PD_SECOND, patience % PD_SECOND };

	if (pthread_timedjoin_np(session->worker.thread, NULL, &until) == 0)
		return;
	pd_signals_take(session->signals);
	pd_signals_restore();
	pthread_join(session->worker.thread, NULL);
}

void session_finish(struct session *session, uint64_t end_time)
{
	collect_last(&session->collector);
	session->worker.end_time = end_time;
	handoff_close(&session->worker.queue);
	join_worker(session);
}
