/* Fits text into a width without knowing the reader's font. The estimates are those of a wide
 * sans-serif, so that text falls short rather than spills. */
#ifndef PD_FLAME_LABEL_H
#define PD_FLAME_LABEL_H

#include "base/buf.h"
#include "settings.h"

/* In pixels, at the font size of frames. The text must be valid UTF-8. */
double label_width(const struct settings *settings, struct pd_str text);

/* Append as XML what fits of a name, which may be nothing. Leading qualifiers go first
 * ("…vector::push_back"), then the end ("push_b…"). The text must be valid UTF-8. */
void label_add(struct pd_buf *out, const struct settings *settings, struct pd_str text,
	       double room);

#endif
