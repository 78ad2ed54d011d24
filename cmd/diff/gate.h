/* --fail-above: whether the comparison shows a regression, and where. */
#ifndef DIFF_GATE_H
#define DIFF_GATE_H

#include "cmd/diff/comparison.h"
#include "cmd/diff/tree.h"

enum outcome {
	GATE_PASS,
	GATE_INCONCLUSIVE,
	GATE_FAIL,
	GATE_TROUBLE
};

struct gate {
	const struct comparison *comparison; /* its margin is the threshold */
	enum outcome outcome;

	const struct run *unsound; /* the run that is trouble, and why */
	const char *fault;

	size_t failures;	   /* functions that fail */
	const struct row *culprit; /* the function that best explains a failure, or NULL */
	const struct row *time;	   /* the one of the two that is tested, or NULL */
	struct call_path path;	   /* to the culprit */

	size_t open_functions; /* those that neither fail nor pass */
	size_t runs_needed;    /* a side, to settle them and the whole; 0 if that is not known */
	const struct row *suspect; /* of those, one whose estimate is too high, and that may outrank
				      the culprit; or NULL */
};

void gate_decide(struct gate *gate, const struct comparison *comparison);

/* How one row, or the whole, fares. */
enum outcome gate_outcome(const struct gate *gate, const struct row *row);

/* "pass", "inconclusive", "fail" or "trouble". */
const char *outcome_name(enum outcome outcome);

void gate_release(struct gate *gate);

#endif
