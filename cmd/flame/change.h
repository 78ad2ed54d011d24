/* The colour scale of a differential graph. It runs from blue through grey to orange, which all
 * common kinds of colour blindness tell apart. */
#ifndef PD_FLAME_CHANGE_H
#define PD_FLAME_CHANGE_H

#include "boxes.h"
#include "palette.h"

/* Steps go from "vanished" at 0, through no change in the middle, to "new". */
enum {
	CHANGE_BOUNDS = 4,
	CHANGE_NONE = CHANGE_BOUNDS + 1,
	CHANGE_STEPS = 2 * CHANGE_NONE + 1
};

/* The percentages at which a change, up or down, takes the next step. */
extern const unsigned change_bounds[CHANGE_BOUNDS];

/* The change of the total or the self weight, measured against the frame's total before. */
unsigned change_step(const struct box *box, bool self);
struct swatch change_swatch(unsigned step, bool negate);
/* The two ends of the scale are too dark for dark text. */
bool change_is_dark(unsigned step);

#endif
