/* The colours that a graph explains. */
#ifndef PD_FLAME_LEGEND_H
#define PD_FLAME_LEGEND_H

#include "change.h"

struct legend {
	struct swatch swatches[CHANGE_STEPS];
	size_t count;
};

/* Every step of a differential graph's scale, in order; else the kinds of frame that the profile
 * has, if there are several. */
struct legend legend_of(const struct profile *profile, const struct settings *settings);

#endif
