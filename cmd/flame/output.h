/* The two kinds of file, and what both hold. */
#ifndef PD_FLAME_OUTPUT_H
#define PD_FLAME_OUTPUT_H

#include "graph.h"

/* The files of share/flame, built into the command. common_script goes before the other two. */
extern const char common_script[], svg_script[], svg_style[];
extern const char html_script[], html_style[], html_body[];

/* A picture that is complete without its script. The graph must be sorted as the settings ask. */
void svg_write(const struct graph *graph, const struct settings *settings);
/* A page whose script orders and draws the entries. Those of a chart must be as they were read. */
void html_write(const struct graph *graph, const struct settings *settings);

/* Append the profile, packed as payload.c describes, and flush as it goes. */
void payload_write(struct pd_buf *out, const struct graph *graph, const struct settings *settings);
/* Append the JSON that starts the payload: all but the stacks and weights, which are multiples of
 * the quantum. Its type is Manifest, in share/flame/profile.js. `tracks` has the keys of the
 * tracks: an event's id, then a thread's. */
void manifest_add(struct pd_buf *out, const struct graph *graph, const struct settings *settings,
		  pd_weight quantum, const struct pd_strings *threads,
		  const struct pd_strings *tracks);

#endif
