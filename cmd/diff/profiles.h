/* The runs of both sides, summed by call path and by function. */
#ifndef DIFF_PROFILES_H
#define DIFF_PROFILES_H

#include "cli/input.h"
#include "cmd/diff/names.h"
#include "cmd/diff/statistics.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* One stack as its runs spelled it, with the command as its first frame. */
struct path {
	struct pd_stack stack;
	pd_weight weight[SIDES]; /* summed over the runs */
	pd_weight run_weight;	 /* in the run being read */
	bool seen[SIDES];
};

/* A value for each run: a weight, or with `normalize` a percentage. */
struct measures {
	struct series total[SIDES], self[SIDES];
	uint64_t fingerprint; /* equal for functions whose totals are equal in every run */
};

/* Set the options, names.exact and names.strip_hex, and zero the rest. */
struct profiles {
	bool normalize, count_samples, no_comm;
	const char *wanted_event;

	struct pd_stacks stacks;
	struct names names;
	PD_VEC(struct path) paths;
	PD_VEC(struct measures) functions;
	struct measures whole;
	size_t runs[SIDES];
	pd_weight weight[SIDES]; /* summed over the runs */
	pd_weight grain;    /* divides every weight: that of one sample, if all weigh the same */
	char *event, *unit; /* NULL until a run names one */
	int status;	    /* 2 if some input was damaged */

	struct pd_digests path_ids;
	PD_VEC(uint32_t) run_paths;
	struct pd_arena arena;
};

/* Each operand is a profile, or a directory of them. Exits if a run has nothing to compare. */
void profiles_read(struct profiles *profiles, char *before, char *after);

/* What a side's summed weights are multiplied by to compare them: this gives the mean of its runs,
 * and with `normalize` scales BEFORE to the whole of AFTER. */
long double profiles_scale(const struct profiles *profiles, enum side side);

void profiles_release(struct profiles *profiles);

#endif
