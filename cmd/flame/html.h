/* The graph as a page whose script draws it. */
#ifndef PD_FLAME_HTML_H
#define PD_FLAME_HTML_H

#include "profile.h"

/* To standard output. The script orders the entries; those of a chart must be as they were read. */
void html_write(const struct profile *profile, const struct settings *settings);

#endif
