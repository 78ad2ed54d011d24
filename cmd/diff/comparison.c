#include "cmd/diff/comparison.h"

#include <math.h>

#include "cmd/diff/cover.h"
#include "cmd/diff/moves.h"

/* Values this close, relative to their size, differ only by rounding. */
#define ROUNDING 1e-13

#define NEARLY_ALL 0.9
#define CEILING_TAIL 0.01
/* Of a function and the system's code that it calls, the function is the likelier to have changed.
 */
#define SYSTEM_BLAME 0.7
/* Of two changes of about one size, growth is the news. */
#define SHRINKING_BLAME 0.5
/* In standard deviations. Runs differ by more than counting alone would have them. */
#define COUNTING_REACH 3.5

enum {
	/* So many weights have no common divisor by chance. */
	ENOUGH_STACKS = 20
};

bool row_exceeds(const struct row *row, double amount, double allowances)
{
	return amount > row->allowance * allowances + row->base * ROUNDING;
}

/* Of callers that changed alike, prefer the one that did the work. */
bool row_is_likelier_cause(const struct row *row, const struct row *than)
{
	if (row->blame != than->blame)
		return row->blame > than->blame;
	if (fabs(row->self.absolute) != fabs(than->self.absolute))
		return fabs(row->self.absolute) > fabs(than->self.absolute);
	return row < than;
}

double row_percent(const struct row *row, double amount)
{
	return 100 * amount / row->base;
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
	static const char *const names[] = { "-",    "slower",	     "faster",
					     "same", "inconclusive", "moved" };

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

static const struct measure *measure_of(const struct comparison *comparison, const struct row *row)
{
	const struct measures *measures = &comparison->measures;

	if (row->is_time)
		return row == &comparison->elapsed ? &measures->elapsed : &measures->blocked;
	return row->function == PD_NO_ID ? &measures->whole : &measures->functions[row->function];
}

/* Absolute growth alone would blame main, and relative growth alone some small function. Callers of
 * nearly everything answer only for their own time. */
static float blame_of(const struct comparison *comparison, const struct row *row)
{
	const struct change *whole = &comparison->whole.total, *change = &row->total;

	if (change->before > NEARLY_ALL * whole->before &&
	    change->after > NEARLY_ALL * whole->after)
		change = &row->self;
	if (change->absolute * row->total.absolute <= 0)
		return 0;
	return (float)(change->absolute * change->absolute / (change->before + change->after) *
		       (comparison->runs->names.is_system.items[row->function] ? SYSTEM_BLAME : 1) *
		       (change->absolute < 0 ? SHRINKING_BLAME : 1));
}

static struct row make_row(const struct comparison *comparison, const struct measure *measure,
			   struct pd_str name)
{
	struct row row = { PD_NO_ID, name, change_of(measure->total),
			   .self = change_of(measure->self) };

	row.base = row.total.before;
	row.allowance = row.base * comparison->margin / 100;
	return row;
}

/* What a function's growth is weighed against. */
static double size_of(const struct comparison *comparison, const struct row *row)
{
	return row->function == PD_NO_ID || comparison->exact
		       ? row->base
		       : fmax(row->base, SMALL_SHARE * comparison->whole.base);
}

static void add_function(struct comparison *comparison, uint32_t function)
{
	struct row row = make_row(comparison, &comparison->measures.functions[function],
				  comparison->runs->names.shown.items[function]);
	const struct change *whole = &comparison->whole.total;
	double least = fmax(0, comparison->min_share / 100 - ROUNDING);

	row.function = function;
	row.tested = (row.total.before > least * whole->before ||
		      row.total.after > least * whole->after) &&
		     !row_is_mark(&row);
	row.allowance = size_of(comparison, &row) * comparison->margin / 100;
	row.blame = blame_of(comparison, &row);
	if (row.total.before || row.total.after)
		pd_vec_push(&comparison->rows, row);
}

/* Elapsed time is tested where it is the program's own doing. Where runs waited for a CPU, blocked
 * time stands in for it, as a share of how long a run would take alone. */
static void add_times(struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	struct row *elapsed = &comparison->elapsed, *blocked = &comparison->blocked;
	size_t sharing = 0, attached = 0;
	bool testable = !runs->normalize && !comparison->exact && !runs->input.weight_field;

	if (!comparison->measures.elapsed.total[BEFORE].sum)
		return;
	for (size_t i = 0; i < runs->all.count; i++) {
		sharing += runs->all.items[i].shares_cpus;
		attached += runs->all.items[i].is_attached;
	}
	comparison->shared_cpus = sharing * 4 >= runs->all.count;
	*elapsed = make_row(comparison, &comparison->measures.elapsed, PD_STR("elapsed time"));
	elapsed->is_time = true;
	if (!comparison->measures.blocked.total[BEFORE].count) {
		elapsed->tested =
			testable && comparison->repeated && !attached && !comparison->shared_cpus;
		return;
	}
	*blocked = make_row(comparison, &comparison->measures.blocked, PD_STR("blocked time"));
	blocked->is_time = true;
	blocked->base = elapsed->base;
	if (pd_unit_is_time(runs->unit) && !runs->count_samples && !runs->normalize)
		blocked->base = fmin(elapsed->base, blocked->total.before + comparison->whole.base);
	blocked->allowance = blocked->base * comparison->margin / 100;
	(comparison->shared_cpus ? blocked : elapsed)->tested = testable;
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
			pd_map_put(&distinct, measure_of(comparison, row)->class, &distinct);
	}
	count = distinct.count + (comparison->elapsed.tested || comparison->blocked.tested);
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

/* What one sample adds to a value. Folded text shows that only in the divisor of its weights. */
static double value_of_sample(const struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	double weight = (double)PD_WEIGHT_ONE;

	if (runs->samples)
		weight = ((double)runs->weight[BEFORE] + (double)runs->weight[AFTER]) /
			 (double)runs->samples;
	else if (comparison->knows_samples || comparison->measures.grain < PD_WEIGHT_ONE)
		weight = (double)comparison->measures.grain;
	return weight / runs_divisor(runs, runs->all.items);
}

struct judge {
	struct critical_values critical, alone;
	double significance, tie_variance, sample;
};

static void judge_single(const struct comparison *comparison, struct row *row,
			 const struct judge *judge)
{
	double reach = 0;

	if (!comparison->exact) {
		row->counting_noise =
			row->is_time
				? 0
				: COUNTING_REACH * sqrt((row->total.before + row->total.after) *
							judge->sample);
		reach = hypot(row->counting_noise,
			      size_of(comparison, row) * comparison->drift / 100);
	}
	row->low = fmax(row->total.absolute - reach, -row->total.before);
	row->high = row->total.absolute + reach;
}

static void judge_row(const struct comparison *comparison, struct row *row, struct judge *judge)
{
	const struct measure *measure = measure_of(comparison, row);
	double change = row->total.absolute, reach, tail;
	double least = change && !row->is_time ? judge->tie_variance : 0;
	double ratio = row->base && row != &comparison->blocked ? row->total.after / row->base : 1;

	if (!comparison->repeated) {
		judge_single(comparison, row, judge);
		return;
	}
	row->noise =
		comparison->runs->paired
			? noise_of_pairs(measure->total, measure->products, ratio, least)
			: noise_between(&measure->total[BEFORE], &measure->total[AFTER], least);
	reach = critical_value(&judge->critical, row->noise.freedom);
	reach = comparison->exact ? 0 : isinf(reach) ? reach : reach * row->noise.error;
	row->low = fmax(change - reach, -row->total.before);
	row->high = change + reach;
	row->ceiling = fmin(row->high, change + critical_value(&judge->alone, row->noise.freedom) *
							row->noise.error);
	tail = !row->noise.error ? change <= 0
				 : (comparison->sequential ? sequential_tail : student_tail)(
					   change / row->noise.error, row->noise.freedom);
	row->p_value = fmin(1, tail * judge->significance / judge->critical.tail);
	if (row->low > 0)
		row->verdict = VERDICT_SLOWER;
	else if (row->high < 0)
		row->verdict = VERDICT_FASTER;
	else if (row_exceeds(row, fmax(row->high, -row->low), 1))
		row->verdict = VERDICT_INCONCLUSIVE;
	else
		row->verdict = VERDICT_SAME;
}

/* The cost of page faults differs severalfold between runs, most of all in a virtual machine. That
 * alone can double a small function, so it counts as drift unless a large one doubled. */
static void allow_for_page_faults(struct comparison *comparison)
{
	const struct runs *runs = comparison->runs;
	uint32_t handler = pd_strings_find(&runs->names.keys, PD_STR("handle_mm_fault"));
	double most = comparison->whole.base * comparison->drift / 100;
	struct cover faults;

	if (handler == PD_NO_ID || comparison->repeated || comparison->exact)
		return;
	faults = cover_make(runs);
	cover_add(&faults, runs, handler);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		struct row *row = &comparison->rows.items[i];

		if (row->base < SMALL_SHARE * comparison->whole.base ||
		    row->total.absolute < row->base)
			row->low =
				fmax(row->low - fmin(fmax(faults.change[row->function], 0), most),
				     -row->base);
	}
	cover_release(&faults);
}

/* Bonferroni's correction. Rows too small to be tested answer for the number of all rows, so that
 * they neither weaken the tests nor fill the table with chance findings. */
static void judge_all(struct comparison *comparison)
{
	struct judge tested = {
		.critical.sequential = comparison->sequential,
		.alone = { .tail = CEILING_TAIL, .sequential = comparison->sequential },
		.significance = comparison->sequential ? SEQUENTIAL_SIGNIFICANCE : SIGNIFICANCE,
		.tie_variance =
			comparison->runs->normalize ? 0 : variance_of_ties(&comparison->measures),
		.sample = value_of_sample(comparison)
	};
	struct judge small = tested;

	tested.critical.tail = tested.significance / (double)comparison->tests;
	small.critical.tail = small.significance / (double)(comparison->rows.count + 1);
	judge_row(comparison, &comparison->whole, &tested);
	if (comparison->elapsed.name.len)
		judge_row(comparison, &comparison->elapsed, &tested);
	if (comparison->blocked.name.len)
		judge_row(comparison, &comparison->blocked, &tested);
	for (size_t i = 0; i < comparison->rows.count; i++) {
		struct row *row = &comparison->rows.items[i];

		judge_row(comparison, row, row->tested ? &tested : &small);
	}
	free(tested.critical.known.items);
	free(small.critical.known.items);
	free(tested.alone.known.items);
	free(small.alone.known.items);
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
	comparison->whole = make_row(comparison, &comparison->measures.whole, PD_STR("the whole"));
	comparison->whole.tested = true;
	add_times(comparison);
	for (uint32_t function = 0; function < comparison->measures.function_count; function++)
		add_function(comparison, function);
	comparison->tests = count_tests(comparison);
	comparison->knows_samples = runs->samples || runs->profile.entries.count >= ENOUGH_STACKS;
	judge_all(comparison);
	allow_for_page_faults(comparison);
	find_moves(comparison);
	qsort_r(comparison->rows.items, comparison->rows.count, sizeof(struct row), compare_rows,
		&comparison->sort_by_self);
}

void comparison_release(struct comparison *comparison)
{
	free(comparison->measures.functions);
	free(comparison->rows.items);
}
