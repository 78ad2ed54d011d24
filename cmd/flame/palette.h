/* The colours of frames, as 0xRRGGBB. They depend on the name alone, so they are the same in every
 * graph. All are light enough for dark text. */
#ifndef PD_FLAME_PALETTE_H
#define PD_FLAME_PALETTE_H

#include "profile.h"

#define ROOT_COLOUR 0xd9d4cc

/* NULL if there is none of that name. */
const struct palette *palette_find(const char *name);
uint32_t palette_colour(const struct palette *palette, const struct name *name);

struct swatch {
	const char *label;
	uint32_t colour;
};

/* What a legend shows for a kind of frame. The label is NULL if the palette does not set that kind
 * apart. */
struct swatch palette_swatch(const struct palette *palette, enum kind kind);

/* The class that gives text its colour: "light" or "dark" to suit a background written "#rrggbb",
 * or for NULL "themed", which follows the reader's choice. */
const char *palette_theme(const char *background);

#endif
