/* What pd-callgraph's two forms of output share. */
#ifndef CALLGRAPH_CALLGRAPH_H
#define CALLGRAPH_CALLGRAPH_H

#include "profile/profile.h"

struct callgraph {
	bool callers, tsv;
	double min_percent;
	uint32_t max_depth;

	struct pd_profile profile;
	pd_weight weight;
	struct pd_buf summary;
	PD_VEC(uint32_t) focus; /* functions, heaviest first; empty for the whole profile */
};

/* Both write to standard output. */
void print_trees(const struct callgraph *graph);
void print_dot(const struct callgraph *source);

#endif
