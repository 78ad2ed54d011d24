/* How much each function changed, and how sure that is. */
#ifndef DIFF_COMPARISON_H
#define DIFF_COMPARISON_H

#include "cmd/diff/measures.h"

/* The chance that noise alone makes any tested row "slower". */
#define SIGNIFICANCE 0.05
#define SEQUENTIAL_SIGNIFICANCE 0.01

/* A smaller function may grow by as much as one with this share of the whole. */
#define SMALL_SHARE 0.1

enum verdict {
	VERDICT_NONE, /* with one run a side */
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_SAME,
	VERDICT_INCONCLUSIVE,
	VERDICT_MOVED
};

/* Between the means of the two sides. */
struct change {
	double before, after, absolute;
	double percent; /* of `before`; infinite for growth from 0 */
};

struct row {
	uint32_t function; /* PD_NO_ID for the whole, and for a time */
	struct pd_str name;
	struct change total, self;
	bool tested; /* the whole, one of the times, and functions with the least share or more */
	bool is_time;
	double base; /* what its percentages are of: total.before, but for blocked time that of a
			whole run */
	double allowance; /* the growth that is too small to matter */
	float blame;	  /* how well it explains a change, either way */

	/* These are about the total. */
	enum verdict verdict;
	double low, high; /* the interval of total.absolute; with one run a side, from counting
			     noise and drift */
	double ceiling; /* with repeated runs, an upper bound at 99% for this row alone; never above
			   `high` */
	double counting_noise; /* with one run a side, the first of those alone */
	struct noise noise;    /* with repeated runs, as is the next */
	double p_value;	       /* one-sided, against no growth, times the number of tests */
};

/* Set the options and zero the rest. */
struct comparison {
	double margin;	  /* percent: a smaller change is "same" */
	double min_share; /* percent */
	double drift;	  /* percent: what one run may differ from the next by */
	bool exact;	  /* there is no noise */
	bool sequential;  /* more runs are added until the answer is sure */
	bool sort_by_self;

	bool repeated; /* a side has more than one run */
	bool shared_cpus;
	bool knows_samples; /* what one weighs */
	const struct runs *runs;
	struct measures measures;
	size_t tests; /* tested rows, counting those that are equal in every run as one */
	struct row whole;
	struct row elapsed, blocked; /* with no name if they are not known */
	PD_VEC(struct row) rows;     /* largest change first */
};

void comparison_make(struct comparison *comparison, const struct runs *runs);
void comparison_release(struct comparison *comparison);

/* Whether an amount is more than so many times the row's allowance. */
bool row_exceeds(const struct row *row, double amount, double allowances);

bool row_is_likelier_cause(const struct row *row, const struct row *than);

/* An amount as a percentage of the row's base, which must not be 0. */
double row_percent(const struct row *row, double amount);

/* [truncated] and [gap] have rows, but are no functions: the gate neither tests nor blames them. */
bool row_is_mark(const struct row *row);

/* "new", "vanished" or "both". */
const char *row_presence(const struct row *row);

/* "-" for VERDICT_NONE. */
const char *verdict_name(enum verdict verdict);

#endif
