/* The runs of both sides, as weights of call paths. */
#ifndef DIFF_PROFILES_H
#define DIFF_PROFILES_H

#include "cli/input.h"
#include "cmd/diff/names.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* One stack as its runs spelled it, with the command as its first frame. */
struct path {
	struct pd_stack stack;
	pd_weight weight[SIDES]; /* summed over the runs */
	size_t part;		 /* its latest part, plus one */
	bool seen[SIDES];
};

/* The weight of one path in one run. */
struct part {
	pd_weight weight;
	uint32_t path;
};

struct run {
	enum side side;
	size_t first, end; /* its parts, of which at least one has weight */
};

/* Set the options, names.exact and names.strip_hex, and zero the rest. */
struct profiles {
	bool normalize, count_samples, no_comm;
	const char *wanted_event;

	struct pd_stacks stacks;
	struct names names;
	PD_VEC(struct path) paths;
	PD_VEC(struct part) parts;
	PD_VEC(struct run) all_runs;
	size_t runs[SIDES];
	pd_weight weight[SIDES]; /* summed over the runs */
	char *event, *unit;	 /* NULL until a run names one */
	int status;		 /* 2 if some input was damaged */

	struct pd_digests path_ids;
	size_t run_start; /* the first part of the run being read */
	struct pd_arena arena;
};

/* Each operand is a profile, or a directory of them. Exits if a run has nothing to compare. */
void profiles_read(struct profiles *profiles, char *before, char *after);

/* What a side's summed weights are multiplied by to compare them: this gives the mean of its runs,
 * and with `normalize` scales BEFORE to the whole of AFTER. */
long double profiles_scale(const struct profiles *profiles, enum side side);

void profiles_release(struct profiles *profiles);

#endif
