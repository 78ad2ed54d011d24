#include "cmd/diff/wording.h"

#include <math.h>

/* Attached recordings whose lengths differ by more than this share are not comparable. */
#define UNEQUAL_DURATIONS 0.05

enum {
	MAX_NAME_BYTES = 200,
	MAX_CALLERS = 8,
	MAX_CALLEES = 5
};

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

void add_amount(struct pd_buf *out, const struct runs *runs, const struct row *row, double amount)
{
	if (row->is_time)
		pd_add_amount(out, amount, "nanoseconds");
	else if (runs->normalize && amount)
		pd_buf_printf(out, amount < 0.01 ? "%.2g%%" : "%.2f%%", amount);
	else
		pd_add_amount(out, amount, runs->count_samples ? NULL : runs->unit);
}

void add_difference(struct pd_buf *out, const struct runs *runs, const struct row *row,
		    double amount)
{
	if (amount)
		pd_buf_add_char(out, amount < 0 ? '-' : '+');
	add_amount(out, runs, row, fabs(amount));
}

static void add_percent(struct pd_buf *out, double percent)
{
	pd_buf_printf(out, fabs(percent) >= 0.05 ? "%+.1f%%" : "%.1f%%",
		      fabs(percent) >= 0.05 ? percent : 0);
}

void add_relative(struct pd_buf *out, const struct row *row)
{
	if (!row->is_time && (!row->total.before || !row->total.after))
		pd_buf_add_text(out, row_presence(row));
	else
		add_percent(out, row_percent(row, row->total.absolute));
}

static void add_bound(struct pd_buf *out, const struct runs *runs, const struct row *row,
		      double bound)
{
	if (row->base)
		add_percent(out, row_percent(row, bound));
	else
		add_difference(out, runs, row, bound);
}

void add_interval(struct pd_buf *out, const struct runs *runs, const struct row *row)
{
	if (isinf(row->high)) {
		pd_buf_add_text(out, "too few runs");
		return;
	}
	add_bound(out, runs, row, row->low);
	pd_buf_add_text(out, " to ");
	add_bound(out, runs, row, row->high);
}

void add_brief_name(struct pd_buf *out, struct pd_str name, add_name_fn add_name)
{
	size_t len = PD_MIN(name.len, (size_t)MAX_NAME_BYTES);

	while (len && len < name.len && (name.ptr[len] & 0xc0) == 0x80)
		len--;
	add_name(out, (struct pd_str){ name.ptr, len });
	if (len < name.len)
		pd_buf_add_text(out, "...");
}

/* "+30.0% (+21.0% to +39.0%)". One run a side has an interval only for the gate. */
static void add_estimate(struct pd_buf *out, const struct wording *wording, const struct row *row)
{
	const struct comparison *comparison = wording->comparison;

	add_relative(out, row);
	if (row == &comparison->blocked)
		pd_buf_add_text(out, " of a run");
	if (comparison->exact || !(comparison->repeated || wording->gate))
		return;
	pd_buf_add_text(out, " (");
	add_interval(out, comparison->runs, row);
	pd_buf_add_char(out, ')');
}

/* "parse grew from 300 ms to 390 ms, +30.0% (+21.0% to +39.0%)" */
static void add_change(struct pd_buf *out, const struct wording *wording, const struct row *row)
{
	const struct runs *runs = wording->comparison->runs;

	if (row->function == PD_NO_ID)
		pd_buf_add_str(out, row->name);
	else
		add_brief_name(out, row->name, wording->add_name);
	pd_buf_add_text(out,
			row->total.absolute > 0 && row->low > 0 ? " grew from " : " went from ");
	add_amount(out, runs, row, row->total.before);
	pd_buf_add_text(out, " to ");
	add_amount(out, runs, row, row->total.after);
	if (!row->is_time && !runs->normalize &&
	    (runs->count_samples || (runs->unit && !pd_unit_is_time(runs->unit)))) {
		pd_buf_add_char(out, ' ');
		wording->add_name(out, pd_str(runs->count_samples ? "samples" : runs->unit));
	}
	pd_buf_add_text(out, ", ");
	add_estimate(out, wording, row);
}

static void add_verdict(struct pd_buf *out, const struct wording *wording)
{
	static const char *const words[] = { "pass", "inconclusive", "regression", "trouble" };
	const struct gate *gate = wording->gate;
	const struct row *doubt = gate->suspect;

	if (wording->markdown)
		pd_buf_printf(out, "**Profile gate: %s**: ", outcome_name(gate->outcome));
	else
		pd_buf_printf(out, "%s: ", words[gate->outcome]);
	if (gate->outcome == GATE_TROUBLE) {
		add_brief_name(out, pd_str(gate->unsound->file), wording->add_name);
		pd_buf_printf(out, " %s, so the comparison is incomplete and gives no verdict",
			      gate->fault);
	} else if (gate->outcome == GATE_FAIL) {
		add_change(out, wording, gate->culprit ?: gate->time ?: &gate->comparison->whole);
	} else if (doubt) {
		add_change(out, wording, doubt);
		pd_buf_add_text(out, ", which may be noise");
	} else {
		pd_buf_printf(out,
			      gate->outcome == GATE_PASS
				      ? "no growth above %g%%"
				      : "growth above %g%% is neither shown nor ruled out",
			      gate->comparison->margin);
	}
}

void add_headline(struct pd_buf *out, const struct wording *wording, const struct row *largest)
{
	const struct comparison *comparison = wording->comparison;

	if (wording->gate)
		add_verdict(out, wording);
	else if (largest && largest->verdict == VERDICT_MOVED)
		pd_buf_add_text(out, "Work only moved between functions");
	else if (largest)
		add_change(out, wording, largest);
	else
		pd_buf_add_text(out, comparison->rows.items[0].total.absolute
					     ? "No function changed beyond the noise"
					     : "No function changed");
	if (wording->gate && wording->gate->unsound) {
		pd_buf_add_text(out, ".\n");
	} else if (comparison->runs->normalize) {
		pd_buf_add_text(out, ", in shares of the whole.\n");
	} else {
		pd_buf_add_text(out, "; ");
		add_change(out, wording, &comparison->whole);
		pd_buf_add_text(out, ".\n");
	}
}

static void begin_line(struct pd_buf *out, const struct wording *wording, const char *text)
{
	pd_buf_add_text(out, wording->markdown ? "- " : "");
	pd_buf_add_text(out, text);
}

static void add_call_path(struct pd_buf *out, const struct wording *wording)
{
	const struct call_path *path = &wording->gate->path;
	const struct pd_str *names = wording->comparison->runs->names.shown.items;
	size_t first = path->focus - PD_MIN(path->focus, (size_t)MAX_CALLERS);
	size_t end = PD_MIN(path->functions.count, path->focus + 1 + MAX_CALLEES);

	begin_line(out, wording, "the call path that grew most: ");
	pd_buf_add_text(out, first ? "...;" : "");
	for (size_t i = first; i < end; i++) {
		if (i > first)
			pd_buf_add_char(out, ';');
		add_brief_name(out, names[path->functions.items[i]], wording->add_name);
	}
	pd_buf_add_text(out, end < path->functions.count ? ";...\n" : "\n");
}

static void add_doubt(struct pd_buf *out, const struct wording *wording)
{
	const struct comparison *comparison = wording->comparison;
	const struct gate *gate = wording->gate;
	const struct row *others[] = { &comparison->whole, gate->time };
	const char *separator = "";

	begin_line(out, wording, "unsettled: ");
	for (size_t i = 0; i < PD_COUNT(others); i++) {
		if (gate_outcome(gate, others[i]) == GATE_INCONCLUSIVE) {
			pd_buf_printf(out, "%s%s", separator, others[i]->name.ptr);
			separator = ", ";
		}
	}
	if (gate->open_functions)
		pd_buf_printf(out, "%s%zu function%s", separator, gate->open_functions,
			      plural(gate->open_functions));
	if (gate->runs_needed)
		pd_buf_printf(out, "; %s %zu runs a side would do",
			      gate->runs_needed < MAX_RUNS_ADVISED ? "about" : "over",
			      gate->runs_needed);
	pd_buf_add_text(out,
			comparison->runs->all.items->ran_together
				? "; give it more runs, a longer --budget or a higher threshold\n"
				: "; compare-runs --together has far less noise\n");
}

void add_findings(struct pd_buf *out, const struct wording *wording)
{
	const struct comparison *comparison = wording->comparison;
	const struct gate *gate = wording->gate;

	if (!gate || gate->unsound)
		return;
	if (gate->culprit)
		add_call_path(out, wording);
	if (gate->outcome == GATE_FAIL && !gate->culprit)
		begin_line(out, wording,
			   "no function grew, so look for new waiting, as with pd-record --wall\n");
	if (gate->outcome == GATE_INCONCLUSIVE)
		add_doubt(out, wording);
	if (!comparison->repeated && !comparison->exact) {
		begin_line(
			out, wording,
			"with one run a side the noise is unknown, so only growth beyond counting noise and ");
		pd_buf_printf(
			out,
			"%g%% of drift fails; give a directory of runs for each side, or --exact\n",
			comparison->drift);
	}
}

bool add_unequal_durations(struct pd_buf *out, const struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	const struct row *elapsed = &comparison->elapsed;

	for (size_t i = 0; i < runs->all.count; i++)
		if (runs->all.items[i].is_launched ||
		    (runs->all.items[i].is_timed && !runs->all.items[i].is_attached))
			return false;
	if (runs->normalize || fabs(elapsed->total.absolute) <= UNEQUAL_DURATIONS * elapsed->base)
		return false;
	pd_buf_add_text(out, "the recordings have unequal durations, ");
	add_amount(out, runs, elapsed, elapsed->total.before);
	pd_buf_add_text(out, " and ");
	add_amount(out, runs, elapsed, elapsed->total.after);
	pd_buf_add_text(
		out,
		"; if they were attached to a running program, record both as long, or use --normalize");
	return true;
}

static void add_time(struct pd_buf *out, const struct wording *wording, const struct row *row)
{
	const struct comparison *comparison = wording->comparison;

	if (!row->name.len || (row == &comparison->blocked && !comparison->shared_cpus))
		return;
	begin_line(out, wording, "");
	add_change(out, wording, row);
	if (!comparison->runs->all.items->is_timed)
		pd_buf_add_text(out, ", from the first sample to the last");
	if (wording->gate && !row->tested)
		pd_buf_add_text(out, comparison->shared_cpus
					     ? "; not tested, as the runs shared their CPUs"
					     : "; not tested");
	pd_buf_add_char(out, '\n');
}

void add_notes(struct pd_buf *out, const struct wording *wording, size_t unlisted)
{
	const struct comparison *comparison = wording->comparison;
	const struct runs *runs = comparison->runs;
	struct pd_buf text = { 0 };

	for (enum side side = BEFORE; side < SIDES; side++) {
		struct pd_losses_note note = pd_losses_note(&runs->losses[side]);

		if (*note.text) {
			begin_line(out, wording,
				   side == BEFORE ? "the profile before" : "the profile after");
			pd_buf_printf(out, " is i%s\n", note.text + 1);
		}
	}
	if (wording->gate && wording->gate->unsound)
		return;
	add_time(out, wording, &comparison->elapsed);
	add_time(out, wording, &comparison->blocked);
	if (add_unequal_durations(&text, comparison)) {
		begin_line(out, wording, pd_buf_cstr(&text));
		pd_buf_add_char(out, '\n');
	}
	text.len = 0;
	if (comparison->repeated && runs->paired)
		pd_buf_printf(&text, "; means of %zu pairs of runs", runs->count[BEFORE]);
	else if (comparison->repeated)
		pd_buf_printf(&text, "; means of %zu run%s before and %zu after",
			      runs->count[BEFORE], plural(runs->count[BEFORE]), runs->count[AFTER]);
	if (unlisted)
		pd_buf_printf(&text, "; --all lists %zu more function%s", unlisted,
			      plural(unlisted));
	if (text.len) {
		begin_line(out, wording, pd_buf_cstr(&text) + 2);
		pd_buf_add_char(out, '\n');
	}
	pd_buf_release(&text);
}
