#include "cmd/diff/statistics.h"

#include <math.h>

#define FREEDOM_STEPS 100
#define MAX_FREEDOM 1000 /* by then, t is all but normal */
/* The variance of the effects that the sequential test looks for, in units of one run's variance.
 */
#define EFFECT_VARIANCE 4

double series_mean(const struct series *series)
{
	return series->count ? series->sum / (double)series->count : 0;
}

void series_add(struct series *series, double value)
{
	double had = (double)series->count, gap = value - series_mean(series);

	/* Rounding in the mean is no spread. */
	if (fabs(gap) > 1e-13 * value)
		series->squares += gap * gap * had / (had + 1);
	series->sum += value;
	series->count++;
}

double series_product(const struct series pair[2], double first, double second)
{
	double had = (double)pair[0].count;

	return (first - series_mean(&pair[0])) * (second - series_mean(&pair[1])) * had / (had + 1);
}

static double variance(const struct series *series, const struct series *stand_in)
{
	if (series->count < 2)
		series = stand_in;
	return series->squares / (double)(series->count - 1);
}

struct noise noise_between(const struct series *a, const struct series *b, double min_variance)
{
	double count_a = (double)a->count, count_b = (double)b->count;
	double variance_a = variance(a, b), variance_b = variance(b, a);
	double part_a, part_b, freedom = count_a + count_b - 2;

	if (!variance_a && !variance_b)
		variance_a = variance_b = min_variance;
	part_a = variance_a / count_a;
	part_b = variance_b / count_b;
	if (count_a > 1 && count_b > 1 && part_a + part_b > 0)
		freedom = pow(part_a + part_b, 2) /
			  (part_a * part_a / (count_a - 1) + part_b * part_b / (count_b - 1));
	freedom = floor(fmin(freedom, MAX_FREEDOM) * FREEDOM_STEPS + 1e-6) / FREEDOM_STEPS;
	return (struct noise){ sqrt(part_a + part_b), freedom, sqrt(variance_a + variance_b) };
}

struct noise noise_of_pairs(const struct series pair[2], double products, double ratio,
			    double min_variance)
{
	double count = (double)pair[0].count,
	       size = pair[1].squares + ratio * ratio * pair[0].squares;
	double squares =
		fmin(size - 2 * ratio * products, pair[0].squares + pair[1].squares - 2 * products);
	double variance = squares > 1e-12 * size ? squares / (count - 1) : 2 * min_variance;

	return (struct noise){ sqrt(variance / count), fmin(count - 1, MAX_FREEDOM),
			       sqrt(variance) };
}

/* The Bayes factor of a t test, with a normal prior on the effect, is a martingale if there is no
 * effect. By Ville's inequality it ever reaches k with a chance of at most 1 / k. Looking to one
 * side only doubles it. */
double sequential_tail(double t, double freedom)
{
	double spread = 1 + (freedom + 1) * EFFECT_VARIANCE, share = t * t / freedom;
	double factor = pow((1 + share) / (1 + share / spread), (freedom + 1) / 2) / sqrt(spread);

	return t > 0 ? fmin(1, 0.5 / factor) : 1;
}

static double sequential_quantile(double tail, double freedom)
{
	double spread = 1 + (freedom + 1) * EFFECT_VARIANCE;
	double level = pow(sqrt(spread) / (2 * tail), 2 / (freedom + 1));

	return level < spread ? sqrt(freedom * (level - 1) / (1 - level / spread)) : INFINITY;
}

/* The regularized incomplete beta function, from its hypergeometric series. All terms are positive,
 * and they shrink from the start if x is below (a + 1) / (a + b). */
static double beta_series(double x, double a, double b)
{
	double sum = 1, term = 1;

	for (int n = 0; term > 1e-15 * sum; n++) {
		term *= x * (a + b + n) / (a + 1 + n);
		sum += term;
	}
	return sum / a * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));
}

double student_tail(double t, double freedom)
{
	double x = freedom / (freedom + t * t);
	double both_tails = x < 0.5 || fabs(t) > 3 ? beta_series(x, freedom / 2, 0.5)
						   : 1 - beta_series(1 - x, 0.5, freedom / 2);

	return t < 0 ? 1 - both_tails / 2 : both_tails / 2;
}

static double student_quantile(double tail, double freedom)
{
	double low = 0, high = 1;

	while (student_tail(high, freedom) > tail)
		high *= 2;
	while (high - low > 1e-9 * (1 + high)) {
		double middle = (low + high) / 2;

		if (student_tail(middle, freedom) > tail)
			low = middle;
		else
			high = middle;
	}
	return high;
}

double critical_value(struct critical_values *values, double freedom)
{
	double *known = pd_vec_at(&values->known, (size_t)lround(freedom * FREEDOM_STEPS));

	if (!*known)
		*known = (values->sequential ? sequential_quantile : student_quantile)(values->tail,
										       freedom);
	return *known;
}

size_t runs_to_detect(double difference, double deviation, double tail)
{
	size_t too_few = 1, enough = MAX_RUNS_ADVISED;

	while (too_few + 1 < enough) {
		size_t runs = (too_few + enough) / 2;
		double freedom = fmin(2 * (double)runs - 2, MAX_FREEDOM);
		double errors = student_quantile(tail, freedom) + student_quantile(0.2, freedom);

		if (errors * deviation / sqrt((double)runs) <= difference)
			enough = runs;
		else
			too_few = runs;
	}
	return enough;
}
