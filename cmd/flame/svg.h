/* The graph as a picture that is complete without its script. */
#ifndef PD_FLAME_SVG_H
#define PD_FLAME_SVG_H

#include "profile.h"

/* To standard output. The entries must be in the order that the settings ask for. */
void svg_write(const struct profile *profile, const struct settings *settings);

#endif
