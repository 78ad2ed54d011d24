/* pd-record: sample a command, running tasks or whole CPUs. */
#include <inttypes.h>

#include "base/clock.h"
#include "cli/output.h"
#include "perf/attr_text.h"
#include "sampling/attach.h"
#include "sampling/sampler.h"
#include "sampling/signals.h"

static void show_attributes(const struct pd_source *source)
{
	struct pd_buf text = { 0 };

	pd_add_attr_text(&text, &source->event->attr,
			 "+type +config +config1 +sample_period +sample_type +branch_sample_type "
			 "+sample_stack_user +precise_ip +inherit +exclude_kernel "
			 "+exclude_callchain_user +mmap_data",
			 &(struct pd_attr_style){ " ", "=", false });
	pd_buf_add_text(&text, " cpus=");
	pd_cpus_each(cpu, &source->cpus)
		pd_buf_printf(&text, "%s%d", text.ptr[text.len - 1] == '=' ? "" : ",", cpu);
	pd_warn("%s:%s", source->event->name, pd_buf_cstr(&text));
	pd_buf_release(&text);
}

static void open_events(struct session *session, bool *has_doubles)
{
	struct pd_plan *plan = &session->plan;
	struct pd_error err;
	bool failed;

	pd_raise_descriptor_limit(); /* the workload has been forked, and keeps its own */
	failed = pd_rings_open(&session->rings, plan, &err) < 0 ||
		 pd_attach_all(plan, &session->rings, session->workload.pid, has_doubles, &err) < 0;
	for (size_t i = 0; i < plan->sources.count && session->opt.verbose; i++)
		show_attributes(&plan->sources.items[i]);
	if (failed) {
		pd_attach_close(plan);
		if (err.code == EMFILE)
			pd_attach_fail_descriptors(plan, &err);
		pd_plan_release(plan);
		pd_die("%s", err.text);
	}
	pd_plan_settle(plan);
}

static void set_up(struct session *session)
{
	struct options *opt = &session->opt;
	bool has_doubles = false;
	struct pd_error err;

	if (pd_plan_make(&session->plan, &opt->sampling, &err) < 0)
		pd_die("%s", err.text);
	if (opt->workload &&
	    pd_workload_fork(&session->workload, opt->workload, options_use_stdout(opt), &err) < 0)
		pd_die("%s", err.text);
	open_events(session, &has_doubles);
	sink_open(&session->sink, opt); /* a FIFO may block, so signals still act until now */
	session->signals = pd_signals_open(&err);
	if (session->signals < 0)
		pd_die("%s", err.text);
	sink_start(&session->sink);
	worker_start(&session->worker, opt, &session->plan, &session->sink, has_doubles);
}

/* Returns the workload's status. */
static int record(struct session *session)
{
	bool has_workload = session->opt.workload, started, cut_short;
	struct pd_error err;
	uint64_t end_time;

	session_begin(session);
	started = !has_workload || pd_workload_start(&session->workload, &err) == 0;
	cut_short = started && !session_run(session);
	pd_attach_disable(&session->plan);
	end_time = pd_clock(CLOCK_MONOTONIC);
	/* The workload goes first, as some runtimes write their JIT map on the way out. */
	if (has_workload && cut_short)
		pd_workload_stop(&session->workload);
	session_finish(session, end_time);
	if (!started || pd_workload_verdict(&session->workload, &err))
		pd_warn("%s", err.text);
	return session->workload.status;
}

static const char *cure_for_loss(const struct session *session)
{
	const struct collector *collector = &session->collector;
	uint64_t lost = session->worker.lost;

	if (2 * session->worker.turned_away >= lost)
		return "the output was taken too slowly; raise --backlog, or record with -o";
	if (2 * collector->turned_away >= lost)
		return "they came faster than they could be unwound; sample less, or raise --backlog";
	if (session->rings.sample_ring_bytes < session->rings.wanted_bytes)
		return "locked memory kept the ring buffers small; sample less, or raise ulimit -l";
	return "the ring buffers overflowed; sample less, or raise -m";
}

static void report_gaps(const struct session *session)
{
	const struct worker *worker = &session->worker;

	if (worker->lost)
		pd_warn("lost %" PRIu64 " samples: %s", worker->lost, cure_for_loss(session));
	if (session->collector.lost_tracking)
		pd_warn("lost %" PRIu64
			" records of tasks and mappings, so names may be missing or wrong",
			session->collector.lost_tracking);
	if (worker->throttled)
		pd_warn("the kernel throttled sampling %" PRIu64
			" times; sample less, or raise kernel.perf_event_max_sample_rate",
			worker->throttled);
	if (worker->full && !session->opt.quiet)
		pd_warn("the output reached --max-size, so the recording was stopped");
}

int main(int argc, char **argv)
{
	static struct session session;
	int status;

	options_parse(&session.opt, argc, argv);
	set_up(&session);
	status = record(&session);
	if (sink_close(&session.sink))
		report_gaps(&session);
	else
		status = PD_EXIT_TROUBLE;
	pd_attach_close(&session.plan);
	pd_event_list_release(&session.opt.sampling.events);
	return status;
}
