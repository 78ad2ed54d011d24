/* pd-record: sample a command, running tasks or whole CPUs. A thread on each CPU empties its rings,
 * the worker resolves and formats the records, and the sink writes; --backlog bounds both queues.
 * The main thread only decides when to stop. */
#include <poll.h>

#include "base/clock.h"
#include "cli/output.h"
#include "cmd/record/report.h"
#include "perf/attr_text.h"
#include "runtime/processes.h"
#include "sampling/scheduling.h"
#include "sampling/signals.h"
#include "sampling/workload.h"

#define CHECK_MILLISECONDS 200
#define SIZE_CHECK_MILLISECONDS 50
/* A command that fails sooner than this was probably mistyped. */
#define QUICK_FAILURE (2 * PD_SECOND)

struct session {
	struct options opt;
	struct pd_sampler sampler;
	struct pd_runtimes runtimes;
	struct worker worker;
	struct sink sink;
	struct series series;
	struct report report;
	struct pd_workload workload; /* if opt.workload is set */
	int signals;
};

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

static void set_up(struct session *session)
{
	struct options *opt = &session->opt;
	struct pd_sampler *sampler = &session->sampler;
	struct pd_error err;
	int status;

	series_open(&session->series, opt);
	session->runtimes.warn = pd_warn;
	opt->sampling.runtimes = opt->no_runtimes ? NULL : &session->runtimes;
	if (pd_plan_make(&sampler->plan, &opt->sampling, &err) < 0 ||
	    (opt->workload && pd_workload_fork(&session->workload, opt->workload,
					       options_use_stdout(opt), &err) < 0))
		pd_die("%s", err.text);
	pd_schedule_promptly(); /* only now, so that the workload does not inherit it */
	status = pd_sampler_open(sampler, session->workload.pid, &err);
	for (size_t i = 0; i < sampler->plan.sources.count && opt->verbose; i++)
		show_attributes(&sampler->plan.sources.items[i]);
	if (status == 0) {
		sink_open(&session->sink, opt,
			  &session->series); /* a FIFO may block, so signals act until now */
		session->signals = pd_signals_open(&err);
		status = session->signals < 0 ? -1 : pd_sampler_start(sampler, &err);
		if (status < 0)
			sink_close(&session->sink, false);
	}
	if (status < 0) {
		pd_sampler_close(sampler);
		pd_die("%s", err.text);
	}
	if (!opt->last)
		sink_start(&session->sink);
	worker_start(&session->worker, opt, sampler, &session->sink);
	report_begin(&session->report, &session->worker);
}

/* True if the workload ended by itself. The output is polled only to notice a reader that has left
 * while there is nothing to write. */
static bool wait_for_end(struct session *session)
{
	const struct options *opt = &session->opt;
	struct sink *sink = &session->sink;
	struct pollfd output = { .fd = sink->is_own_file ? -1 : sink->fd };
	unsigned signals;

	do {
		pd_signals_wait(opt->max_output ? SIZE_CHECK_MILLISECONDS : CHECK_MILLISECONDS);
		signals = pd_signals_take(session->signals);
		if (signals & PD_SIGNAL_OUTPUT)
			session->worker.file_wanted = pd_clock(CLOCK_MONOTONIC);
		if (poll(&output, 1, 0) > 0 && !sink->error)
			sink->error = EPIPE;
		report_progress(&session->report);
		if (sink->error || (opt->max_output && sink->given >= opt->max_output) ||
		    signals & PD_SIGNAL_STOP || pd_target_ended(&opt->sampling.target))
			return false;
	} while (!opt->workload || !pd_workload_poll(&session->workload));
	return true;
}

/* timeout(1) sends its signal twice, so only one that comes later counts as a second Ctrl-C. */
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

int main(int argc, char **argv)
{
	static struct session session;
	struct pd_workload *workload = &session.workload;
	bool started, cut_short = false;
	struct pd_error err;

	options_parse(&session.opt, argc, argv);
	set_up(&session);
	started = !session.opt.workload || pd_workload_start(workload, &err) == 0;
	if (started) {
		sink_put_in_place(&session.sink);
		cut_short = !wait_for_end(&session);
	}
	pd_sampler_disable(&session.sampler);
	session.worker.end_time = pd_clock(CLOCK_MONOTONIC);
	report_hide_progress(&session.report);
	/* The workload ends first, as some runtimes write their JIT map on the way out. */
	if (session.opt.workload && cut_short)
		pd_workload_stop(workload);
	pd_sampler_end(&session.sampler);
	join_worker(&session);
	if (!started || pd_workload_verdict(workload, &err))
		pd_warn("%s", err.text);
	sink_close(&session.sink,
		   workload->status &&
			   session.worker.end_time - session.report.start < QUICK_FAILURE);
	if (started && !session.sink.error)
		report_end(&session.report);
	pd_sampler_close(&session.sampler);
	pd_runtimes_release(&session.runtimes);
	pd_signals_restore();
	series_close(&session.series);
	return session.sink.error ? PD_EXIT_TROUBLE : workload->status;
}
