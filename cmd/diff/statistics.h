/* Means, and Welch's t test of the difference between two. */
#ifndef DIFF_STATISTICS_H
#define DIFF_STATISTICS_H

#include "base/alloc.h"

/* All zeroes is empty. */
struct series {
	size_t count;
	double sum;
	double squares; /* of the deviations from the mean */
};

void series_add(struct series *series, double value);
double series_mean(const struct series *series);

/* How uncertain a difference of two means is. */
struct noise {
	double error;	  /* its standard error */
	double freedom;	  /* degrees of freedom, rounded down to hundredths */
	double deviation; /* the standard error that one value a side would have */
};

/* At least one series must have two values. If the other has only one, it is taken to vary as
 * much. `min_variance` stands in if neither varies at all. */
struct noise noise_between(const struct series *a, const struct series *b, double min_variance);

/* The chance that Student's t is above a value. */
double student_tail(double t, double freedom);

/* The values that t passes with one chance, remembered by degrees of freedom. Set `tail`, which is
 * at most a half; free(known.items) releases it. */
struct critical_values {
	double tail;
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
