#include "cmd/diff/gate.h"

#include "cmd/diff/soundness.h"

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = { "pass", "inconclusive", "fail", "trouble" };

	return names[outcome];
}

static bool looks_too_slow(const struct row *row)
{
	return row_exceeds(row, row->total.absolute, 1);
}

/* The two sure answers mirror each other about the allowance: the estimate is above it and no
 * growth is ruled out, or the estimate is not and twice the allowance is ruled out. A pass needs
 * every row, so more rows cannot make a false one likelier, and that bound need not allow for their
 * number. */
enum outcome gate_outcome(const struct gate *gate, const struct row *row)
{
	if (!row || !row->tested || row->verdict == VERDICT_MOVED)
		return GATE_PASS;
	if (looks_too_slow(row))
		return row->low > 0 ? GATE_FAIL : GATE_INCONCLUSIVE;
	return gate->comparison->repeated && row_exceeds(row, row->ceiling, 2) ? GATE_INCONCLUSIVE
									       : GATE_PASS;
}

static const struct row *likelier_cause(const struct row *known, const struct row *row)
{
	return !known || row_is_likelier_cause(row, known) ? row : known;
}

/* How far the estimate is from the value that must be ruled out. */
static double distance_to_settle(const struct row *row)
{
	return looks_too_slow(row) ? row->total.absolute : 2 * row->allowance - row->total.absolute;
}

static const struct row *noisier(const struct row *known, const struct row *row)
{
	return !known || row->noise.deviation * distance_to_settle(known) >
				       known->noise.deviation * distance_to_settle(row)
		       ? row
		       : known;
}

static void weigh_doubts(struct gate *gate)
{
	const struct comparison *comparison = gate->comparison;
	const size_t *count = comparison->runs->count;
	const struct row *hardest = NULL;

	if (gate_outcome(gate, &comparison->whole) == GATE_INCONCLUSIVE)
		hardest = &comparison->whole;
	if (gate_outcome(gate, gate->time) == GATE_INCONCLUSIVE)
		hardest = noisier(hardest, gate->time);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (gate_outcome(gate, row) != GATE_INCONCLUSIVE)
			continue;
		gate->open_functions++;
		hardest = noisier(hardest, row);
		if (looks_too_slow(row))
			gate->suspect = likelier_cause(gate->suspect, row);
	}
	if (hardest)
		gate->outcome = GATE_INCONCLUSIVE;
	if (hardest && comparison->repeated && !comparison->sequential)
		gate->runs_needed =
			PD_MAX(runs_to_detect(distance_to_settle(hardest), hardest->noise.deviation,
					      SIGNIFICANCE / (double)comparison->tests),
			       PD_MIN(count[BEFORE], count[AFTER]) + 1);
}

/* The whole may fail through many small functions, and then the likeliest of all is named. */
static void find_culprit(struct gate *gate)
{
	const struct comparison *comparison = gate->comparison;

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (gate->failures ? gate_outcome(gate, row) == GATE_FAIL
				   : row->total.absolute > 0 && !row_is_mark(row) &&
					     row->verdict != VERDICT_MOVED)
			gate->culprit = likelier_cause(gate->culprit, row);
		if (gate_outcome(gate, row) == GATE_INCONCLUSIVE && looks_too_slow(row))
			gate->suspect = likelier_cause(gate->suspect, row);
	}
	if (gate->suspect && gate->culprit && row_is_likelier_cause(gate->culprit, gate->suspect) &&
	    gate->culprit != gate->suspect)
		gate->suspect = NULL;
	if (gate->culprit)
		gate->path = tree_growth_path(comparison->runs, gate->culprit->function);
}

void gate_decide(struct gate *gate, const struct comparison *comparison)
{
	*gate = (struct gate){ .comparison = comparison };
	gate->time = comparison->elapsed.tested	  ? &comparison->elapsed
		     : comparison->blocked.tested ? &comparison->blocked
						  : NULL;
	gate->unsound = find_unsound_run(comparison, &gate->fault);
	for (size_t i = 0; i < comparison->rows.count; i++)
		gate->failures += gate_outcome(gate, &comparison->rows.items[i]) == GATE_FAIL;
	if (gate->unsound) {
		gate->outcome = GATE_TROUBLE;
	} else if (gate->failures || gate_outcome(gate, &comparison->whole) == GATE_FAIL) {
		gate->outcome = GATE_FAIL;
		find_culprit(gate);
	} else if (gate_outcome(gate, gate->time) == GATE_FAIL) {
		gate->outcome = GATE_FAIL;
	} else {
		weigh_doubts(gate);
	}
}

void gate_release(struct gate *gate)
{
	free(gate->path.functions.items);
}
