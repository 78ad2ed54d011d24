/* Functions and the calls between them, counted from whole stacks: a stack adds its weight once to
 * each function and each call that it holds, however often it holds them. */
#ifndef CALLGRAPH_GRAPH_H
#define CALLGRAPH_GRAPH_H

#include "cmd/callgraph/callgraph.h"
#include "profile/tally.h"

struct vertex {
	bool in_focus, within_depth, shown;
	uint32_t heaviest_call; /* to it from another function, plus one */
};

struct call {
	pd_weight weight;
	uint32_t caller, callee;
	uint32_t last_entry; /* the latest that counted, plus one */
	bool indirect;	     /* it passes through functions that are left out */
	bool shown;
};

struct call_graph {
	struct pd_tally tally;		/* by function, of the stacks in focus */
	PD_VEC(struct vertex) vertices; /* by function */
	PD_VEC(struct call) calls;
};

void call_graph_build(struct call_graph *graph, const struct callgraph *source);
void call_graph_release(struct call_graph *graph);

#endif
