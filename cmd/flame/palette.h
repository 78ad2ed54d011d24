/* The colours of frames, as 0xRRGGBB. They depend on the name alone, so they are the same in every
 * graph. All are light enough for dark text. */
#ifndef PD_FLAME_PALETTE_H
#define PD_FLAME_PALETTE_H

#include "boxes.h"

#define ROOT_COLOUR 0xd9d4cc

#define PALETTE_NAMES                                                                              \
	"kind|hot|mem|io|wakeup|chain|java|js|perl|red|green|blue|aqua|yellow|purple|orange"

/* By its position among PALETTE_NAMES. */
const struct palette *palette_at(size_t position);
uint32_t palette_colour(const struct palette *palette, const struct name *name);

struct swatch {
	const char *label;
	uint32_t colour;
};

/* The scale of a differential graph runs from blue through grey to orange, which all common kinds
 * of colour blindness tell apart: from "vanished" at 0, through no change in the middle, to "new".
 */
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

struct legend {
	struct swatch swatches[CHANGE_STEPS];
	size_t count;
};

/* Every step of a differential graph's scale, in order; else the kinds of frame that the profile
 * has, if there are several and the palette sets them apart. */
struct legend legend_of(const struct graph *graph, const struct settings *settings);

/* The class that gives text its colour: "light" or "dark" to suit a background written "#rrggbb",
 * or for NULL "themed", which follows the reader's choice. */
const char *palette_theme(const char *background);

#endif
