#include "cmd/diff/wording.h"

#include <math.h>

enum {
	MAX_NAME_BYTES = 200,
	MAX_OTHER_FAILURES = 5,
	MAX_CALLERS = 12,
	MAX_CALLEES = 5
};

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void add_scaled(struct pd_buf *out, double amount, const char *const *units, size_t count)
{
	size_t unit = 0;

	for (; amount >= 999.5 && unit + 1 < count; unit++)
		amount /= 1000;
	pd_buf_printf(out, "%.*f%s", (amount < 99.95) + (amount < 9.995), amount, units[unit]);
}

void add_amount(struct pd_buf *out, const struct runs *runs, double amount)
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	static const char *const counts[] = { "", "k", "M", "G", "T", "P", "E" };
	bool is_time = !runs->count_samples && pd_unit_is_time(runs->unit);

	if (!amount)
		pd_buf_add_char(out, '0');
	else if (runs->normalize)
		pd_buf_printf(out, amount < 0.01 ? "%.2g%%" : "%.2f%%", amount);
	else if (is_time)
		add_scaled(out, amount, times, PD_COUNT(times));
	else if (amount >= 1e5)
		add_scaled(out, amount, counts, PD_COUNT(counts));
	else
		pd_buf_printf(out, amount < 1000 ? "%.4g" : "%.0f", amount);
}

void add_difference(struct pd_buf *out, const struct runs *runs, double amount)
{
	if (amount)
		pd_buf_add_char(out, amount < 0 ? '-' : '+');
	add_amount(out, runs, fabs(amount));
}

static void add_percent(struct pd_buf *out, double percent)
{
	pd_buf_printf(out, percent ? "%+.1f%%" : "%.1f%%", percent);
}

void add_relative(struct pd_buf *out, const struct row *row, const struct change *change)
{
	if (!change->before && !change->after)
		pd_buf_add_char(out, '-');
	else if (!row->total.before || !row->total.after)
		pd_buf_add_text(out, row_presence(row));
	else if (!change->before)
		pd_buf_add_text(out, "from 0");
	else
		add_percent(out, change->percent);
}

static void add_bound(struct pd_buf *out, const struct runs *runs, const struct row *row,
		      double bound)
{
	if (row->total.before)
		add_percent(out, row_percent(row, bound));
	else
		add_difference(out, runs, bound);
}

void add_interval(struct pd_buf *out, const struct runs *runs, const struct row *row)
{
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

/* "300 before, 390 after, +30.0% (+21.0% to +39.0%)" */
static void add_change(struct pd_buf *out, const struct comparison *comparison,
		       const struct row *row)
{
	add_amount(out, comparison->runs, row->total.before);
	pd_buf_add_text(out, " before, ");
	add_amount(out, comparison->runs, row->total.after);
	pd_buf_add_text(out, " after, ");
	add_relative(out, row, &row->total);
	if (comparison->repeated) {
		pd_buf_add_text(out, " (");
		add_interval(out, comparison->runs, row);
		pd_buf_add_char(out, ')');
	}
}

static void add_runs_done(struct pd_buf *out, const struct runs *runs)
{
	pd_buf_printf(out, "%zu run%s before and %zu after", runs->count[BEFORE],
		      plural(runs->count[BEFORE]), runs->count[AFTER]);
}

void add_overview(struct pd_buf *out, const struct comparison *comparison)
{
	if (comparison->runs->normalize) {
		pd_buf_add_text(out, "Shares of the whole.");
	} else {
		pd_buf_add_text(out, "The whole: ");
		add_change(out, comparison, &comparison->whole);
		if (comparison->repeated)
			pd_buf_printf(out, ", %s", verdict_name(comparison->whole.verdict));
		pd_buf_add_char(out, '.');
	}
	if (comparison->repeated) {
		pd_buf_add_text(out, " Means of ");
		add_runs_done(out, comparison->runs);
		pd_buf_add_char(out, '.');
	}
}

void add_losses(struct pd_buf *out, const char *before, const struct runs *runs, const char *after)
{
	for (enum side side = BEFORE; side < SIDES; side++) {
		struct pd_losses_note note = pd_losses_note(&runs->losses[side]);

		if (*note.text)
			pd_buf_printf(out, "%sThe profile %s is i%s.%s", before,
				      side == BEFORE ? "before" : "after", note.text + 1, after);
	}
}

static void add_call_path(struct pd_buf *out, const struct gate *gate, add_name_fn add_name)
{
	const struct call_path *path = &gate->path;
	const struct pd_str *names = gate->comparison->runs->names.shown.items;
	size_t first = path->focus - PD_MIN(path->focus, (size_t)MAX_CALLERS);
	size_t end = PD_MIN(path->functions.count, path->focus + 1 + MAX_CALLEES);

	pd_buf_printf(out, "the call path that grew most: %s", first ? "...;" : "");
	for (size_t i = first; i < end; i++) {
		if (i > first)
			pd_buf_add_char(out, ';');
		add_brief_name(out, names[path->functions.items[i]], add_name);
	}
	pd_buf_add_text(out, end < path->functions.count ? ";...\n" : "\n");
}

static void add_other_failures(struct pd_buf *out, const struct gate *gate, add_name_fn add_name)
{
	const struct comparison *comparison = gate->comparison;
	size_t named = 0;

	for (size_t i = 0; i < comparison->rows.count && named < MAX_OTHER_FAILURES; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (row == gate->culprit || gate_outcome(gate, row) != GATE_FAIL)
			continue;
		pd_buf_add_text(out, named++ ? ", " : "also above the threshold: ");
		add_brief_name(out, row->name, add_name);
		pd_buf_add_text(out, " (");
		add_relative(out, row, &row->total);
		pd_buf_add_char(out, ')');
	}
	if (named + 1 < gate->failures)
		pd_buf_printf(out, " and %zu more", gate->failures - named - 1);
	if (named)
		pd_buf_add_char(out, '\n');
}

static void add_culprit(struct pd_buf *out, const struct gate *gate, add_name_fn add_name)
{
	if (!gate->culprit)
		return;
	add_brief_name(out, gate->culprit->name, add_name);
	if (gate->failures)
		pd_buf_printf(out, " grew by more than %g%%: ", gate->comparison->margin);
	else
		pd_buf_add_text(out, " grew most: ");
	add_change(out, gate->comparison, gate->culprit);
	pd_buf_add_char(out, '\n');
	add_call_path(out, gate, add_name);
}

static void add_failure(struct pd_buf *out, const struct gate *gate, add_name_fn add_name)
{
	const struct comparison *comparison = gate->comparison;
	const struct row *culprit = gate->culprit;

	pd_buf_add_text(out, "regression: ");
	if (gate->failures)
		add_culprit(out, gate, add_name);
	if (gate_outcome(gate, &comparison->whole) == GATE_FAIL) {
		pd_buf_printf(out, "the whole grew by more than %g%%: ", comparison->margin);
		add_change(out, comparison, &comparison->whole);
		pd_buf_add_char(out, '\n');
	}
	if (!gate->failures)
		add_culprit(out, gate, add_name);
	add_other_failures(out, gate, add_name);
	if (culprit && !culprit->total.before && !gate->path.focus && !comparison->runs->no_comm)
		pd_buf_add_text(out, "if that is the command under a new name, use --no-comm\n");
}

static void add_runs_advised(struct pd_buf *out, size_t runs)
{
	pd_buf_printf(out, "%s %zu runs a side", runs < MAX_RUNS_ADVISED ? "about" : "over", runs);
}

static void add_doubt(struct pd_buf *out, const struct gate *gate, add_name_fn add_name)
{
	const struct comparison *comparison = gate->comparison;

	pd_buf_add_text(out, "inconclusive: ");
	add_runs_done(out, comparison->runs);
	pd_buf_printf(out, " are too few or too noisy to rule out growth above %g%% in ",
		      comparison->margin);
	if (gate_outcome(gate, &comparison->whole) == GATE_INCONCLUSIVE)
		pd_buf_add_text(out, gate->open_functions ? "the whole and " : "the whole");
	if (gate->open_functions)
		pd_buf_printf(out, "%zu function%s", gate->open_functions,
			      plural(gate->open_functions));
	pd_buf_add_text(out, "; ");
	add_runs_advised(out, gate->runs_needed);
	pd_buf_add_text(out, " would do, or fewer with longer runs or a higher --min-share\n");
	if (!gate->suspect)
		return;
	pd_buf_add_text(out, "the largest unconfirmed growth is in ");
	add_brief_name(out, gate->suspect->name, add_name);
	pd_buf_add_text(out, ": ");
	add_change(out, comparison, gate->suspect);
	pd_buf_add_text(out, "; ");
	add_runs_advised(out, gate->runs_for_suspect);
	pd_buf_add_text(out, " would settle that\n");
}

void add_findings(struct pd_buf *out, const struct gate *gate, add_name_fn add_name)
{
	if (gate->outcome == GATE_FAIL)
		add_failure(out, gate, add_name);
	if (gate->outcome == GATE_INCONCLUSIVE)
		add_doubt(out, gate, add_name);
	if (!gate->comparison->repeated)
		pd_buf_add_text(out, "with one run a side the noise is unknown, so the threshold "
				     "alone decided; give a directory of runs for each side\n");
}
