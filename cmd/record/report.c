#include "cmd/record/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/output.h"

void report_begin(struct report *report, const struct worker *worker)
{
	*report = (struct report){
		.worker = worker,
		.start = pd_clock(CLOCK_MONOTONIC),
		.at_terminal =
			worker->sink->is_own_file && !worker->opt->quiet && isatty(STDERR_FILENO),
	};
}

static void add_totals(struct pd_buf *out, const struct worker *worker)
{
	double bytes = (double)worker->sink->given;

	pd_buf_printf(out, "%" PRIu64 " samples, %" PRIu64 " lost, ", (uint64_t)worker->samples,
		      (uint64_t)worker->lost);
	pd_buf_printf(out, bytes < 1e6 ? "%.0f kB" : "%.1f MB", bytes / (bytes < 1e6 ? 1e3 : 1e6));
}

/* The command shares the terminal, so this goes at the right margin and the cursor is put back. */
static void draw(struct report *report, const char *text)
{
	const char *kind = getenv("TERM");
	int width = PD_MAX((int)strlen(text), report->shown);

	if (!width || !kind || !strcmp(kind, "dumb") || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	fprintf(stderr, "\0337\033[999C\033[%dD%*s\0338", width, width, text);
	report->shown = (int)strlen(text);
}

void report_progress(struct report *report)
{
	uint64_t seconds = (pd_clock(CLOCK_MONOTONIC) - report->start) / PD_SECOND;
	struct pd_buf text = { 0 };
	struct pd_error ignored;

	if (seconds == report->seconds)
		return;
	report->seconds = seconds;
	pd_cpus_read(&report->seen, PD_ONLINE_CPUS, &ignored);
	if (!report->at_terminal)
		return;
	pd_buf_printf(&text, "[%" PRIu64 " s, ", seconds);
	add_totals(&text, report->worker);
	pd_buf_add_char(&text, ']');
	draw(report, pd_buf_cstr(&text));
	pd_buf_release(&text);
}

void report_hide_progress(struct report *report)
{
	draw(report, "");
}

static const char *cure_for_loss(const struct worker *worker)
{
	const struct pd_sampler *sampler = worker->sampler;

	if (2 * worker->dropped >= worker->lost)
		return "the output was taken too slowly; raise --backlog, or record with -o";
	if (2 * sampler->dropped >= worker->lost)
		return "they came faster than they could be unwound; sample less, or raise --backlog";
	if (sampler->rings.bytes < sampler->rings.wanted_bytes)
		return "locked memory kept the ring buffers small; sample less, or raise ulimit -l";
	return "the ring buffers overflowed; sample less, or raise -m";
}

static void warn_of_losses(struct report *report)
{
	const struct worker *worker = report->worker;
	const struct pd_target *target = &worker->opt->sampling.target;
	struct pd_error ignored;

	if (worker->lost)
		pd_warn("lost %" PRIu64 " samples: %s", (uint64_t)worker->lost,
			cure_for_loss(worker));
	if (worker->lost_mappings)
		pd_warn("lost %" PRIu64
			" records of tasks and mappings, so some frames have no name; raise -m",
			worker->lost_mappings);
	if (worker->throttled)
		pd_warn("the kernel throttled sampling %" PRIu64
			" times; sample less, or raise kernel.perf_event_max_sample_rate",
			worker->throttled);
	pd_cpus_read(&report->seen, PD_ONLINE_CPUS, &ignored);
	pd_cpus_each(cpu, &report->seen)
		if (!target->some_cpus && !pd_cpus_has(&target->online, cpu))
			pd_warn("CPU %d came online during the recording, and was not sampled",
				cpu);
}

static void add_shell_word(struct pd_buf *out, const char *word)
{
	const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
	const char *quote = word[strspn(word, plain)] ? "'" : "";

	pd_buf_printf(out, "%s%s", *word == '-' ? "./" : "", quote);
	for (; *word; word++)
		pd_buf_printf(out, *word == '\'' ? "'\\'%c" : "%c", *word);
	pd_buf_add_text(out, quote);
}

void report_end(struct report *report)
{
	const struct options *opt = report->worker->opt;
	struct pd_buf text = { 0 };

	warn_of_losses(report);
	if (report->worker->unread && !opt->quiet)
		pd_warn("%" PRIu64 " of %" PRIu64 " samples have " PD_UNREAD
			" in place of frames that "
			"could not be read in time",
			report->worker->unread, (uint64_t)report->worker->samples);
	if (opt->max_output && report->worker->sink->given >= opt->max_output && !opt->quiet)
		pd_warn("the output reached --max-size, so the recording was stopped");
	if (!report->at_terminal)
		return;
	add_totals(&text, report->worker);
	pd_buf_add_text(&text, report->worker->samples ? "; next: pd-top " : " in ");
	add_shell_word(&text, opt->output);
	pd_buf_add_text(&text, options_make_series(opt) ? ".2*" : "");
	pd_warn("%s", pd_buf_cstr(&text));
	pd_buf_release(&text);
}
