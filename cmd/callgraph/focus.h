/* Which functions --focus means. */
#ifndef CALLGRAPH_FOCUS_H
#define CALLGRAPH_FOCUS_H

#include "cmd/callgraph/callgraph.h"
#include "profile/pattern.h"

/* Fill graph->focus with the functions named exactly `text`, or if there are none, with the
 * heaviest that its pattern matches. */
void choose_focus(struct callgraph *graph, const char *text, struct pd_pattern *pattern);

#endif
