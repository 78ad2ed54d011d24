/* pd-stat: how often events happen. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "cli/output.h"
#include "cmd/stat/options.h"
#include "cmd/stat/report.h"
#include "sampling/signals.h"
#include "sampling/workload.h"

/* How often to look whether the processes of -p have ended. */
#define WATCH_SECONDS 0.02

struct stat_run {
	struct options opt;
	struct counters counters;
	struct results results;
	struct report report;
	struct pd_workload workload;
	int signals;
	bool interrupted;
	double start, last_read;
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void collect(struct stat_run *run)
{
	double time = now();

	counters_read(&run->counters);
	results_add(&run->results, &run->counters, time - run->last_read);
	run->last_read = time;
	if (run->opt.interval_milliseconds) {
		report_interval(&run->report, &run->results, time - run->start);
		results_clear(&run->results);
	}
}

static bool is_over(struct stat_run *run)
{
	run->interrupted |= pd_signals_take(run->signals) & PD_SIGNAL_STOP;
	return (run->opt.workload && pd_workload_poll(&run->workload)) || run->interrupted ||
	       pd_target_ended(&run->opt.target);
}

static void sleep_until_signal(int signals, double seconds)
{
	struct timespec timeout = { (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };

	ppoll(&(struct pollfd){ .fd = signals, .events = POLLIN }, 1, &timeout, NULL);
}

/* Intervals end at whole multiples of their length, so that they do not drift. */
static void wait_for_end(struct stat_run *run)
{
	double interval = (double)run->opt.interval_milliseconds / 1000;
	double longest_nap = run->opt.target.scope == PD_SCOPE_TASKS || run->opt.target.cgroup
				     ? WATCH_SECONDS
				     : 3600;
	double due = interval ? run->start + interval : INFINITY;

	while (!is_over(run)) {
		double left = due - now();

		if (pd_selects(&run->opt.target.selection))
			counters_add_selected(&run->counters);
		if (left > 0) {
			sleep_until_signal(run->signals, PD_MIN(left, longest_nap));
			continue;
		}
		collect(run);
		due += interval * (1 + floor((run->last_read - due) / interval));
	}
}

static void end_workload(struct stat_run *run)
{
	if (run->interrupted || !run->workload.ended)
		pd_workload_stop(&run->workload);
	if (run->opt.target.scope == PD_SCOPE_WORKLOAD) {
		series_add(&run->results.user, seconds_of(run->workload.usage.ru_utime));
		series_add(&run->results.system, seconds_of(run->workload.usage.ru_stime));
	}
}

/* Leaves the counters open: closing a tracepoint's takes long, so it waits for the report. */
static void measure(struct stat_run *run)
{
	char **workload = run->opt.workload;
	struct pd_error err;

	if (workload && pd_workload_fork(&run->workload, workload, !run->opt.output, &err) < 0)
		pd_die("%s", err.text);
	counters_open(&run->counters, run->workload.pid);
	run->start = run->last_read = now();
	counters_enable(&run->counters);
	if (workload && pd_workload_start(&run->workload, &err) < 0) {
		pd_warn("%s", err.text);
		exit(run->workload.status);
	}
	wait_for_end(run);
	collect(run);
	if (workload)
		end_workload(run);
	if (run->counters.late)
		pd_warn("%zu of the processes started later; the counts lack the moments until each was found",
			run->counters.late);
}

static void add_ids(struct pd_buf *out, const char *kind, const pd_task_ids *ids)
{
	if (!ids->count)
		return;
	pd_buf_printf(out, "%s%s id '", out->len ? " and " : "", kind);
	for (size_t i = 0; i < ids->count; i++)
		pd_buf_printf(out, "%d%c", ids->items[i], i + 1 < ids->count ? ',' : '\'');
}

static void add_subject(struct pd_buf *out, const struct options *opt)
{
	if (opt->target.cgroup) {
		pd_buf_printf(out, "cgroup '%s'", opt->target.cgroup);
		return;
	}
	if (pd_selects(&opt->target.selection)) {
		pd_buf_add_text(out, "the selected processes");
		return;
	}
	if (opt->target.scope == PD_SCOPE_TASKS) {
		add_ids(out, "process", &opt->target.pids);
		add_ids(out, "thread", &opt->target.tids);
		return;
	}
	if (opt->target.scope == PD_SCOPE_WORKLOAD) {
		for (char **word = opt->workload; *word; word++)
			pd_buf_printf(out, "%c%s", out->len ? ' ' : '\'', *word);
	} else if (opt->target.some_cpus) {
		pd_cpus_each(cpu, &opt->target.cpus)
			pd_buf_printf(out, "%s%d", out->len ? "," : "'CPU(s) ", cpu);
	} else {
		pd_buf_add_text(out, "'system wide");
	}
	pd_buf_add_char(out, '\'');
}

static int open_output(const struct options *opt)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (opt->append ? O_APPEND : O_TRUNC);
	int fd = opt->output ? open(opt->output, flags, 0666) : STDOUT_FILENO;

	if (fd < 0)
		pd_die("cannot write %s: %m", opt->output);
	return fd;
}

static void prepare(struct stat_run *run)
{
	struct options *opt = &run->opt;
	struct pd_error err;

	run->counters = (struct counters){ .events = &opt->events,
					   .target = &opt->target,
					   .inherit = !opt->no_inherit,
					   .required = opt->required };
	run->results.per_cpu = opt->per_cpu;
	run->report = (struct report){ .fd = open_output(opt),
				       .separator = opt->separator,
				       .tsv = opt->tsv,
				       .intervals = opt->interval_milliseconds > 0,
				       .repeated = opt->repeats > 1 };
	run->signals = pd_signals_open(&err);
	if (run->signals < 0 || pd_event_list_define_probes(&opt->events, &err) < 0)
		pd_die("%s", err.text);
}

int main(int argc, char **argv)
{
	static struct stat_run run;
	struct pd_buf subject = { 0 };
	struct pd_error err;
	int status = PD_EXIT_DONE;

	parse_options(&run.opt, argc, argv);
	prepare(&run);
	for (uint64_t i = 0; i < run.opt.repeats && !status && !run.interrupted; i++) {
		measure(&run);
		status = pd_workload_verdict(&run.workload, &err);
	}
	add_subject(&subject, &run.opt);
	if (!run.opt.interval_milliseconds)
		report_totals(&run.report, &run.results, pd_buf_cstr(&subject));
	if (status)
		pd_warn("%s", err.text);
	pd_buf_release(&subject);
	counters_close(&run.counters);
	pd_event_list_release(&run.opt.events);
	return status;
}
