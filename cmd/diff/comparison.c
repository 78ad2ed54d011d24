#include "cmd/diff/comparison.h"

#include <math.h>

/* Values this close, relative to their size, differ only by rounding. */
#define ROUNDING 1e-13

bool row_exceeds(const struct row *row, double amount, double percent)
{
	return amount > row->total.before * (percent / 100 + ROUNDING);
}

double row_percent(const struct row *row, double amount)
{
	return 100 * amount / row->total.before;
}

bool row_is_mark(const struct row *row)
{
	return pd_frame_is_missing(&(struct pd_frame){ .function = row->name });
}

const char *row_presence(const struct row *row)
{
	return !row->total.before ? "new" : !row->total.after ? "vanished" : "both";
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "-", "slower", "faster", "same", "inconclusive" };

	return names[verdict];
}

static struct change change_of(const struct series sides[SIDES])
{
	struct change change = { .before = series_mean(&sides[BEFORE]),
				 .after = series_mean(&sides[AFTER]) };

	if (fabs(change.after - change.before) > ROUNDING * change.before) {
		change.absolute = change.after - change.before;
		change.percent = change.before ? 100 * change.absolute / change.before : INFINITY;
	}
	return change;
}

static const struct measure *measure_of(const struct comparison *comparison, uint32_t function)
{
	const struct measures *measures = &comparison->measures;

	return function == PD_NO_ID ? &measures->whole : &measures->functions[function];
}

static struct row make_row(const struct comparison *comparison, uint32_t function)
{
	const struct measure *measure = measure_of(comparison, function);
	const struct change *whole = &comparison->whole.total;
	double least = comparison->min_share / 100 - ROUNDING;
	struct row row = { .function = function,
			   .total = change_of(measure->total),
			   .self = change_of(measure->self) };

	row.tested = function == PD_NO_ID || row.total.before > fmax(0, least * whole->before) ||
		     row.total.after > fmax(0, least * whole->after);
	if (function != PD_NO_ID)
		row.name = comparison->runs->names.shown.items[function];
	row.tested &= !row_is_mark(&row);
	return row;
}

/* Callers that only pass their time on, such as main, repeat one test. */
static size_t count_tests(const struct comparison *comparison)
{
	struct pd_map distinct = { 0 };
	size_t count;

	pd_map_put(&distinct, comparison->measures.whole.class, &distinct);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (row->tested)
			pd_map_put(&distinct, measure_of(comparison, row->function)->class,
				   &distinct);
	}
	count = distinct.count;
	pd_map_release(&distinct, NULL);
	return count;
}

/* Small counts can tie in every run by chance, and are then still uncertain by their rounding. If
 * nothing at all varies, the weights are exact counts. */
static double variance_of_ties(const struct measures *measures)
{
	double grain = pd_weight_to_double(measures->grain);

	for (size_t id = 0; id < measures->function_count; id++) {
		const struct series *totals = measures->functions[id].total;

		if (totals[BEFORE].squares || totals[AFTER].squares)
			return grain * grain / 12;
	}
	return 0;
}

static void judge(const struct comparison *comparison, struct row *row,
		  struct critical_values *critical, double tie_variance)
{
	const struct series *totals = measure_of(comparison, row->function)->total;
	double change = row->total.absolute, reach, tail;

	row->noise = noise_between(&totals[BEFORE], &totals[AFTER], change ? tie_variance : 0);
	reach = critical_value(critical, row->noise.freedom) * row->noise.error;
	row->low = fmax(change - reach, -row->total.before);
	row->high = change + reach;
	tail = row->noise.error ? student_tail(change / row->noise.error, row->noise.freedom)
				: change <= 0;
	row->p_value = fmin(1, tail * SIGNIFICANCE / critical->tail);

	if (row->low > 0)
		row->verdict = VERDICT_SLOWER;
	else if (row->high < 0)
		row->verdict = VERDICT_FASTER;
	else if (row_exceeds(row, fmax(row->high, -row->low), comparison->margin))
		row->verdict = VERDICT_INCONCLUSIVE;
	else
		row->verdict = VERDICT_SAME;
}

/* Bonferroni's correction. Rows too small to be tested answer for the number of all rows, so that
 * they neither weaken the tests nor fill the table with chance findings. */
static void judge_all(struct comparison *comparison)
{
	struct critical_values tested = { .tail = SIGNIFICANCE / (double)comparison->tests };
	struct critical_values small = { .tail = SIGNIFICANCE /
						 (double)(comparison->rows.count + 1) };
	double tie_variance =
		comparison->runs->normalize ? 0 : variance_of_ties(&comparison->measures);

	judge(comparison, &comparison->whole, &tested, tie_variance);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		struct row *row = &comparison->rows.items[i];

		judge(comparison, row, row->tested ? &tested : &small, tie_variance);
	}
	free(tested.known.items);
	free(small.known.items);
}

/* At single precision, so that rounding in the means breaks no tie. */
static int larger_first(double a, double b)
{
	float size_a = fabsf((float)a), size_b = fabsf((float)b);

	return (size_a < size_b) - (size_a > size_b);
}

static int compare_rows(const void *left, const void *right, void *by_self)
{
	const struct row *a = left, *b = right;
	int total = larger_first(a->total.absolute, b->total.absolute);
	int self = larger_first(a->self.absolute, b->self.absolute);
	int relative = larger_first(a->total.percent, b->total.percent);

	if (*(bool *)by_self && self)
		return self;
	if (total || relative || self)
		return total ? total : relative ? relative : self;
	return larger_first(a->total.after, b->total.after) ?: pd_str_compare(a->name, b->name);
}

void comparison_make(struct comparison *comparison, const struct runs *runs)
{
	comparison->runs = runs;
	comparison->measures = measures_take(runs);
	comparison->repeated = runs->count[BEFORE] > 1 || runs->count[AFTER] > 1;
	comparison->whole = make_row(comparison, PD_NO_ID);
	for (uint32_t function = 0; function < comparison->measures.function_count; function++) {
		struct row row = make_row(comparison, function);

		if (row.total.before || row.total.after)
			pd_vec_push(&comparison->rows, row);
	}
	comparison->tests = count_tests(comparison);
	if (comparison->repeated)
		judge_all(comparison);
	qsort_r(comparison->rows.items, comparison->rows.count, sizeof(struct row), compare_rows,
		&comparison->sort_by_self);
}

void comparison_release(struct comparison *comparison)
{
	free(comparison->measures.functions);
	free(comparison->rows.items);
}
