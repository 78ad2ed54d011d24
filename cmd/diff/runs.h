/* The runs of both sides, in one profile. The group of an entry is its run. */
#ifndef DIFF_RUNS_H
#define DIFF_RUNS_H

#include "cmd/diff/names.h"
#include "profile/tally.h"
#include "profile/tree.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

struct run {
	enum side side;
	size_t first, end; /* its entries, of which at least one has weight */
	char *file;
	pd_weight weight;
	struct pd_losses losses;

	/* In nanoseconds, and negative if unknown. Without an #elapsed line, the first is the span
	 * of the samples. */
	double elapsed, blocked;
	bool is_timed;	   /* it has that line */
	bool shares_cpus;  /* it often waited for one, so its elapsed time says little */
	bool ran_together; /* with the other of its pair */
	bool is_attached, is_launched; /* what its #command shows, if it has one */
};

/* Set the options, names.exact and names.strip_hex, and zero the rest. */
struct runs {
	bool normalize, count_samples, no_comm;
	bool paired; /* the runs of the sides belong together, in the order of their names */
	struct pd_input_options input;

	struct pd_profile profile;
	struct names names;
	PD_VEC(struct run) all; /* AFTER's, then BEFORE's */
	uint64_t samples;	/* 0 if any run is folded */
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

/* NULL past the side's last run. */
static inline const struct run *runs_at(const struct runs *runs, enum side side, size_t at)
{
	return at < runs->count[side]
		       ? &runs->all.items[at + (side == BEFORE ? runs->count[AFTER] : 0)]
		       : NULL;
}

/* What a run's weights are divided by to give its values: whole units, or with `normalize` percent.
 */
static inline double runs_divisor(const struct runs *runs, const struct run *run)
{
	return runs->normalize ? (double)run->weight / 100 : (double)PD_WEIGHT_ONE;
}

/* What an entry adds to the mean value of its side. */
double runs_value(const struct runs *runs, size_t entry);

/* A run's weights by function. The caller frees the rows. */
struct pd_tally runs_tally(const struct runs *runs, const struct run *run);

/* Where a name that only BEFORE has is an alias or a cut form of just one name that only AFTER has,
 * make its frames that function's. Such loose matches are safe only between those names. */
void pair_lone_names(struct runs *runs);

void runs_release(struct runs *runs);

#endif
