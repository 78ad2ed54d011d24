/* Passes lines from input to output in their order. When a sample's names are not to be had yet, it
 * and the lines after it are held back, so that the source need not stall meanwhile. */
#ifndef SYMBOLIZE_RELAY_H
#define SYMBOLIZE_RELAY_H

#include <time.h>

#include "namer.h"

/* Zero it, then set the namer. */
struct relay {
	struct namer *namer;

	struct pd_buf out;
	struct pd_buf held; /* lines, each after a struct held_line */
	time_t held_since;  /* when the first of them began to hold up the rest */
};

void relay_sample(struct relay *relay, const struct pd_sample *sample);
void relay_comment(struct relay *relay, struct pd_str line);

/* Write what can be written. While lines are held, stay until the descriptor has input. */
void relay_before_read(struct relay *relay, int fd);

/* Write everything, with the names that there are. */
void relay_finish(struct relay *relay);

#endif
