/* What the parts of pd-callgraph share. */
#ifndef CALLGRAPH_CALLGRAPH_H
#define CALLGRAPH_CALLGRAPH_H

#include "profile/pattern.h"
#include "profile/tree.h"

struct callgraph {
	bool callers, tsv;
	double min_percent;
	uint32_t max_depth;

	struct pd_profile profile;
	pd_weight weight;
	struct pd_buf summary;
	PD_VEC(uint32_t) focus; /* functions, heaviest first; empty for the whole profile */
};

/* Fill graph->focus with the functions named exactly `text`, or if there are none, with the
 * heaviest that its pattern matches. */
void choose_focus(struct callgraph *graph, const char *text, struct pd_pattern *pattern);

/* Both write to standard output. */
void print_trees(const struct callgraph *graph);
void print_dot(const struct callgraph *source);

#endif
