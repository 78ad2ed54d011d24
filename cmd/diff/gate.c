#include "cmd/diff/gate.h"

#include <math.h>

#define NEARLY_ALL 0.9

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = { "pass", "inconclusive", "fail" };

	return names[outcome];
}

static bool looks_too_slow(const struct gate *gate, const struct row *row)
{
	return row_exceeds(row, row->total.absolute, gate->comparison->margin);
}

enum outcome gate_outcome(const struct gate *gate, const struct row *row)
{
	if (!row->tested)
		return GATE_PASS;
	if (!gate->comparison->repeated)
		return looks_too_slow(gate, row) ? GATE_FAIL : GATE_PASS;
	if (looks_too_slow(gate, row) && row->verdict == VERDICT_SLOWER)
		return GATE_FAIL;
	return row_exceeds(row, row->high, gate->comparison->margin) ? GATE_INCONCLUSIVE
								     : GATE_PASS;
}

/* Absolute growth alone would blame main, and relative growth alone some small function. Callers of
 * nearly everything answer only for their own time. */
static float blame(const struct gate *gate, const struct row *row)
{
	const struct change *whole = &gate->comparison->whole.total, *change = &row->total;

	if (change->before > NEARLY_ALL * whole->before &&
	    change->after > NEARLY_ALL * whole->after)
		change = &row->self;
	if (change->absolute <= 0)
		return 0;
	return (float)(change->absolute * change->absolute / (change->before + change->after));
}

/* Of callers that grew alike, prefer the one that did the work. */
static const struct row *likelier_cause(const struct gate *gate, const struct row *known,
					const struct row *row)
{
	if (!known)
		return row;
	if (blame(gate, row) != blame(gate, known))
		return blame(gate, row) > blame(gate, known) ? row : known;
	return row->self.absolute > known->self.absolute ? row : known;
}

static double threshold_of(const struct gate *gate, const struct row *row)
{
	return row->total.before * gate->comparison->margin / 100;
}

/* The growth that runs must be able to show. */
static double growth_to_detect(const struct gate *gate, const struct row *row)
{
	return fmax(threshold_of(gate, row), fabs(row->total.absolute));
}

static size_t runs_to_settle(const struct gate *gate, const struct row *row)
{
	const size_t *count = gate->comparison->runs->count;
	size_t done = PD_MIN(count[BEFORE], count[AFTER]);
	double tail = SIGNIFICANCE / (double)gate->comparison->tests;
	double gap = threshold_of(gate, row) - row->total.absolute;
	size_t needed = runs_to_detect(growth_to_detect(gate, row), row->noise.deviation, tail);

	/* The runs are precise enough, but the estimate lies just under the threshold. */
	if (needed <= done && !looks_too_slow(gate, row))
		needed = runs_to_detect(gap, row->noise.deviation, tail);
	return PD_MAX(needed, done + 1);
}

static const struct row *noisier(const struct gate *gate, const struct row *known,
				 const struct row *row)
{
	return !known || row->noise.deviation * growth_to_detect(gate, known) >
				       known->noise.deviation * growth_to_detect(gate, row)
		       ? row
		       : known;
}

static void advise_runs(struct gate *gate)
{
	const struct comparison *comparison = gate->comparison;
	const struct row *hardest = NULL;

	if (gate_outcome(gate, &comparison->whole) == GATE_INCONCLUSIVE)
		hardest = &comparison->whole;
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (gate_outcome(gate, row) != GATE_INCONCLUSIVE)
			continue;
		gate->open_functions++;
		hardest = noisier(gate, hardest, row);
		if (looks_too_slow(gate, row))
			gate->suspect = likelier_cause(gate, gate->suspect, row);
	}
	if (!hardest)
		return;
	gate->outcome = GATE_INCONCLUSIVE;
	gate->runs_needed = runs_to_settle(gate, hardest);
	if (gate->suspect)
		gate->runs_for_suspect = runs_to_settle(gate, gate->suspect);
	gate->runs_needed = PD_MAX(gate->runs_needed, gate->runs_for_suspect);
}

/* The whole may fail through many small functions, and then the likeliest of all is named. */
static void find_culprit(struct gate *gate)
{
	const struct comparison *comparison = gate->comparison;

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (gate->failures ? gate_outcome(gate, row) == GATE_FAIL
				   : row->total.absolute > 0 && !row_is_mark(row))
			gate->culprit = likelier_cause(gate, gate->culprit, row);
	}
	if (gate->culprit)
		gate->path = tree_growth_path(comparison->runs, gate->culprit->function);
}

void gate_decide(struct gate *gate, const struct comparison *comparison)
{
	*gate = (struct gate){ .comparison = comparison };
	for (size_t i = 0; i < comparison->rows.count; i++)
		gate->failures += gate_outcome(gate, &comparison->rows.items[i]) == GATE_FAIL;
	if (gate->failures || gate_outcome(gate, &comparison->whole) == GATE_FAIL) {
		gate->outcome = GATE_FAIL;
		find_culprit(gate);
	} else {
		advise_runs(gate);
	}
}

void gate_release(struct gate *gate)
{
	free(gate->path.functions.items);
}
