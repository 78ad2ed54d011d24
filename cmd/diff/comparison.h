/* How much each function changed, and how sure that is. */
#ifndef DIFF_COMPARISON_H
#define DIFF_COMPARISON_H

#include "cmd/diff/measures.h"

/* The chance that noise alone makes any tested row "slower". */
#define SIGNIFICANCE 0.05

enum verdict {
	VERDICT_NONE, /* with one run a side */
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_SAME,
	VERDICT_INCONCLUSIVE
};

/* Between the means of the two sides. */
struct change {
	double before, after, absolute;
	double percent; /* of `before`; infinite for growth from 0 */
};

struct row {
	uint32_t function; /* PD_NO_ID for the whole */
	struct pd_str name;
	struct change total, self;
	bool tested; /* the whole, and functions with the least share or more */

	/* These are about the total, and need repeated runs. */
	enum verdict verdict;
	struct noise noise;
	double low, high; /* the confidence interval of total.absolute */
	double p_value;	  /* one-sided, against no growth, times the number of tests */
};

/* Set the options and zero the rest. */
struct comparison {
	double margin;	  /* percent: a smaller change is "same" */
	double min_share; /* percent */
	bool sort_by_self;

	const struct runs *runs;
	struct measures measures;
	bool repeated; /* a side has more than one run */
	size_t tests;  /* tested rows, counting those that are equal in every run as one */
	struct row whole;
	PD_VEC(struct row) rows; /* largest change first */
};

void comparison_make(struct comparison *comparison, const struct runs *runs);
void comparison_release(struct comparison *comparison);

/* Whether an amount is more than a percentage of what the row had before. */
bool row_exceeds(const struct row *row, double amount, double percent);

/* An amount as a percentage of what the row had before, which must not be 0. */
double row_percent(const struct row *row, double amount);

/* [truncated] and [gap] have rows, but are no functions: the gate neither tests nor blames them. */
bool row_is_mark(const struct row *row);

/* "new", "vanished" or "both". */
const char *row_presence(const struct row *row);

/* "-" for VERDICT_NONE. */
const char *verdict_name(enum verdict verdict);

#endif
