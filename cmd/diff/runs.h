/* The runs of both sides, in one profile. The group of an entry is its run. */
#ifndef DIFF_RUNS_H
#define DIFF_RUNS_H

#include "cmd/diff/names.h"
#include "profile/tree.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

struct run {
	enum side side;
	size_t first, end; /* its entries, of which at least one has weight */
};

/* Set the options, names.exact and names.strip_hex, and zero the rest. */
struct runs {
	bool normalize, count_samples, no_comm;
	struct pd_input_options input;

	struct pd_profile profile;
	struct names names;
	PD_VEC(struct run) all;
	size_t count[SIDES];
	pd_weight weight[SIDES]; /* summed over the runs */
	struct pd_losses losses[SIDES];
	enum measure_kind {
		NO_RUNS,
		FOLDED_COUNTS,
		SAMPLE_COUNTS,
		PERIODS
	} kinds[SIDES];	    /* what the runs' weights are */
	char *event, *unit; /* NULL until a run names one */
	int status;	    /* 2 if some input was damaged */
};

/* Each operand is a profile, or a directory of them. Exits if a run has nothing to compare. */
void runs_read(struct runs *runs, char *before, char *after);

/* What a side's summed weights are multiplied by to compare them: this gives the mean of its runs,
 * and with `normalize` scales BEFORE to the whole of AFTER. */
long double runs_scale(const struct runs *runs, enum side side);

static inline enum side side_of(const struct runs *runs, size_t entry)
{
	return runs->all.items[runs->profile.entries.items[entry].group].side;
}

/* Where a name that only BEFORE has is an alias or a cut form of just one name that only AFTER has,
 * make its frames that function's. Such loose matches are safe only between those names. */
void pair_lone_names(struct runs *runs);

void runs_release(struct runs *runs);

#endif
