/* The words and numbers of the picture, as plain text. Each function appends.
 * share/flame/caption.js says the same for the frames that the script draws. */
#ifndef PD_FLAME_CAPTION_H
#define PD_FLAME_CAPTION_H

#include "boxes.h"

/* What follows a frame's name: " (1,200 weight, 12.50%)". */
void caption_box(struct pd_buf *out, const struct box *box, const struct graph *graph,
		 const struct settings *settings);

/* What was measured, and how much of it. */
void caption_profile(struct pd_buf *out, const struct graph *graph,
		     const struct settings *settings);

/* What the colours and widths of a differential graph mean. */
void caption_change(struct pd_buf *out, const struct settings *settings);

#endif
