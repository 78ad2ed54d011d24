/* "Did you mean": the few candidates that are nearest to a mistyped name. */
#ifndef PD_EVENT_NEAREST_H
#define PD_EVENT_NEAREST_H

#include "base/error.h"
#include "base/str.h"

enum {
	PD_NEAREST_SHOWN = 3
};

/* Set `typed`, zero the rest, offer candidates, then advise. */
struct pd_nearest {
	struct pd_str typed;
	char *names[PD_NEAREST_SHOWN];
	size_t count, distance;
};

void pd_nearest_offer(struct pd_nearest *nearest, const char *name);

/* Add "; did you mean A or B?" to the message, or "; " and the other advice if nothing is near.
 * Releases the candidates, and returns -1. */
int pd_nearest_advise(struct pd_nearest *nearest, struct pd_error *err, const char *otherwise);

void pd_nearest_release(struct pd_nearest *nearest);

#endif
