#include "cmd/stat/report.h"

#include <errno.h>
#include <stdio.h>

#include "base/display.h"
#include "base/file.h"
#include "cli/output.h"
#include "cmd/stat/rates.h"
#include "event/describe.h"

enum {
	NAME_WIDTH = 32,
	RATE_UNIT_WIDTH = 23,
};

struct number {
	char text[64];
};

static const char *unit_of(const struct pd_event *event)
{
	if (is_clock(event))
		return "msec";
	return event->count_unit ? event->count_unit : "";
}

static struct number format_count(const struct row *row)
{
	long double scale = is_clock(row->event) ? 1e-6L : row->event->scale;
	struct number number;

	if (row->count.runs)
		snprintf(number.text, sizeof(number.text), "%.*Lf", scale == 1 ? 0 : 2,
			 row->count.mean * scale);
	else
		snprintf(number.text, sizeof(number.text), "<not %s>",
			 row->supported ? "counted" : "supported");
	return number;
}

static void add_with_commas(struct pd_buf *out, const char *number, int width)
{
	int digits = (int)strspn(number, "0123456789"), commas = digits ? (digits - 1) / 3 : 0;

	pd_buf_printf(out, "%*s", PD_MAX(width - commas - (int)strlen(number), 0), "");
	for (int i = 0; number[i]; i++) {
		if (i && i < digits && (digits - i) % 3 == 0)
			pd_buf_add_char(out, ',');
		pd_buf_add_char(out, number[i]);
	}
}

static void pad_to(struct pd_buf *out, size_t len)
{
	while (out->len < len)
		pd_buf_add_char(out, ' ');
}

static void add_aligned_rate(struct pd_buf *out, struct rate rate)
{
	size_t end = out->len + strlen(" # 12345678 ") + RATE_UNIT_WIDTH;

	if (rate.unit && *rate.unit == '%')
		pd_buf_printf(out, " # %7.2f%s", rate.value, rate.unit);
	else if (rate.unit)
		pd_buf_printf(out, " # %8.3f %s", rate.value, rate.unit);
	pad_to(out, end);
}

static void add_aligned_row(struct report *report, const struct results *results,
			    const struct row *row, double time)
{
	struct pd_buf *out = &report->out;
	size_t start;

	if (report->intervals)
		pd_buf_printf(out, "%16.9f ", time);
	if (row->cpu >= 0)
		pd_buf_printf(out, "CPU%-5d", row->cpu);
	else if (results->per_cpu)
		pd_buf_printf(out, "%8s", "");
	add_with_commas(out, format_count(row).text, 18);
	pd_buf_printf(out, " %-*s ", (int)report->unit_width, unit_of(row->event));
	start = out->len;
	pd_add_printable(out, pd_str(row->event->name));
	pad_to(out, start + report->name_width);
	add_aligned_rate(out, rate_of(results, row));
	if (row->count.runs > 1)
		pd_buf_printf(out, "  ( +- %5.2f%% )", series_spread(&row->count));
	if (row->running.mean < row->enabled.mean)
		pd_buf_printf(out, "  (%.2f%%)", row_running_percent(row));
	while (out->ptr[out->len - 1] == ' ')
		out->len--;
	pd_buf_add_char(out, '\n');
}

/* A name that holds the separator is quoted as in CSV. */
static void add_separated_name(struct pd_buf *out, const char *name, const char *separator)
{
	bool quoted = strstr(name, separator) || strchr(name, '"');
	struct pd_str rest = pd_str(name), part;

	pd_buf_add_text(out, quoted ? "\"" : "");
	while (pd_str_split(&rest, '"', &part)) {
		pd_add_printable(out, part);
		pd_buf_add_text(out, rest.ptr ? "\"\"" : "");
	}
	pd_buf_printf(out, "%s%s", quoted ? "\"" : "", separator);
}

static void add_separated_row(struct report *report, const struct results *results,
			      const struct row *row, double time)
{
	const char *separator = report->separator;
	struct rate rate = rate_of(results, row);
	struct pd_buf *out = &report->out;

	if (report->intervals)
		pd_buf_printf(out, "%.9f%s", time, separator);
	if (row->cpu >= 0)
		pd_buf_printf(out, "CPU%d", row->cpu);
	pd_buf_printf(out, "%s%s%s%s%s", results->per_cpu ? separator : "", format_count(row).text,
		      separator, unit_of(row->event), separator);
	add_separated_name(out, row->event->name, separator);
	if (report->repeated)
		pd_buf_printf(out, "%.2f%%%s", series_spread(&row->count), separator);
	pd_buf_printf(out, "%.0Lf%s%.2f%s", row->running.mean, separator, row_running_percent(row),
		      separator);
	if (rate.unit)
		pd_buf_printf(out, "%.3f", rate.value);
	pd_buf_printf(out, "%s%s\n", separator, rate.unit ? rate.unit : "");
}

static void add_cell(struct pd_buf *out, bool known, int decimals, long double value)
{
	if (known)
		pd_buf_printf(out, "\t%.*Lf", decimals, value);
	else
		pd_buf_add_text(out, "\t-");
}

static void add_tsv_row(struct report *report, const struct results *results, const struct row *row,
			double time)
{
	const struct pd_event *event = row->event;
	struct rate rate = rate_of(results, row);
	struct pd_buf *out = &report->out;

	pd_add_printable(out, pd_str(event->name));
	add_cell(out, row->count.runs, event->scale == 1 ? 0 : 6, row->count.mean * event->scale);
	pd_buf_printf(out, "\t%s",
		      event->count_unit ? event->count_unit : pd_event_unit(&event->attr));
	add_cell(out, row->cpu >= 0, 0, row->cpu);
	add_cell(out, true, 9, time);
	add_cell(out, row->supported, 2, row_running_percent(row));
	add_cell(out, row->count.runs > 1, 2, series_spread(&row->count));
	add_cell(out, rate.unit, 3, rate.value);
	pd_buf_printf(out, "\t%s\n", rate.unit ? rate.unit : "-");
}

static void fit_columns(struct report *report, const struct results *results)
{
	report->unit_width = strlen("msec");
	report->name_width = NAME_WIDTH;
	for (size_t i = 0; i < results->rows.count; i++) {
		const struct pd_event *event = results->rows.items[i].event;

		report->unit_width = PD_MAX(report->unit_width, strlen(unit_of(event)));
		report->name_width = PD_MAX(report->name_width, strlen(event->name));
	}
}

static void add_rows(struct report *report, const struct results *results, double time)
{
	fit_columns(report, results);
	if (report->tsv && !report->begun)
		pd_buf_add_text(
			&report->out,
			"event\tcount\tunit\tcpu\ttime\trunning\tspread\trate\trate_unit\n");
	report->begun = true;
	for (size_t i = 0; i < results->rows.count; i++) {
		if (report->tsv)
			add_tsv_row(report, results, &results->rows.items[i], time);
		else if (report->separator)
			add_separated_row(report, results, &results->rows.items[i], time);
		else
			add_aligned_row(report, results, &results->rows.items[i], time);
	}
}

static void write_out(struct report *report)
{
	if (pd_write_all(report->fd, report->out.ptr, report->out.len) < 0) {
		if (errno != EPIPE)
			pd_warn("cannot write the output: %m");
		exit(PD_EXIT_TROUBLE);
	}
	report->out.len = 0;
}

static bool is_for_people(const struct report *report)
{
	return !report->tsv && !report->separator;
}

void report_interval(struct report *report, const struct results *results, double time)
{
	if (is_for_people(report) && !report->begun)
		pd_buf_printf(&report->out, "#%15s %s%18s unit events\n", "time",
			      results->per_cpu ? "CPU     " : "", "counts");
	add_rows(report, results, time);
	write_out(report);
}

static void add_seconds(struct pd_buf *out, const struct series *seconds, const char *label)
{
	if (seconds->runs > 1)
		pd_buf_printf(out, "%18.6Lf +- %.6f seconds %s  ( +- %5.2f%% )\n", seconds->mean,
			      series_error(seconds), label, series_spread(seconds));
	else
		pd_buf_printf(out, "%18.9Lf seconds %s\n", seconds->mean, label);
}

static void add_times(struct pd_buf *out, const struct results *results)
{
	pd_buf_add_char(out, '\n');
	add_seconds(out, &results->elapsed, "time elapsed");
	pd_buf_add_char(out, '\n');
	if (!results->user.runs)
		return;
	add_seconds(out, &results->user, "user");
	add_seconds(out, &results->system, "sys");
	pd_buf_add_char(out, '\n');
}

void report_totals(struct report *report, const struct results *results, const char *subject)
{
	struct pd_buf *out = &report->out;

	if (is_for_people(report)) {
		pd_buf_add_text(out, "\n Performance counter stats for ");
		pd_add_printable(out, pd_str(subject));
		if (results->elapsed.runs > 1)
			pd_buf_printf(out, " (%zu runs)", results->elapsed.runs);
		pd_buf_add_text(out, ":\n\n");
	}
	add_rows(report, results, (double)results->elapsed.mean);
	if (is_for_people(report))
		add_times(out, results);
	write_out(report);
}
