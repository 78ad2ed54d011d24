/* Means, and t tests of the difference between two: Welch's, one for pairs, and one that may be
 * repeated after every run. */
#ifndef DIFF_STATISTICS_H
#define DIFF_STATISTICS_H

#include <stdbool.h>

#include "base/alloc.h"

/* All zeroes is empty. */
struct series {
	size_t count;
	double sum;
	double squares; /* of the deviations from the mean */
};

void series_add(struct series *series, double value);
double series_mean(const struct series *series);

/* What a pair of values, about to be added to two series, adds to their sum of products. */
double series_product(const struct series pair[2], double first, double second);

/* How uncertain a difference of two means is. */
struct noise {
	double error;	  /* its standard error */
	double freedom;	  /* degrees of freedom, rounded down to hundredths */
	double deviation; /* the standard error that one value a side would have */
};

/* At least one series must have two values. If the other has only one, it is taken to vary as
 * much. `min_variance` stands in if neither varies at all. */
struct noise noise_between(const struct series *a, const struct series *b, double min_variance);

/* For two or more pairs: the noise of what is left of each second value after `ratio` times the
 * first. With the ratio of the means, a slowdown that both of a pair share is no noise. Plain
 * differences stand in if they vary less, as where the first values are small counts. */
struct noise noise_of_pairs(const struct series pair[2], double products, double ratio,
			    double min_variance);

/* A bound on the chance that t ever gets this high, if it is worked out anew after each run. */
double sequential_tail(double t, double freedom);

/* The chance that Student's t is above a value. */
double student_tail(double t, double freedom);

/* The values that t passes with one chance, remembered by degrees of freedom. Set `tail`, which is
 * at most a half; free(known.items) releases it. */
struct critical_values {
	double tail;
	bool sequential; /* by sequential_tail; with too few runs the value is infinite */
	PD_VEC(double) known;
};

double critical_value(struct critical_values *values, double freedom);

enum {
	MAX_RUNS_ADVISED = 10000
};

/* How many values a side make a difference this large significant four times in five; at most
 * MAX_RUNS_ADVISED. */
size_t runs_to_detect(double difference, double deviation, double tail);

#endif
