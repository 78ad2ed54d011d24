/* How many columns of a terminal a text takes, whatever the user's locale. The text must be UTF-8
 * with no control characters, as base/display.h makes it. */
#ifndef PD_TERM_WIDTH_H
#define PD_TERM_WIDTH_H

#include "base/str.h"

/* The longest start of the text that fits in *columns; its width is taken off *columns. */
struct pd_str pd_take_columns(struct pd_str text, size_t *columns);

size_t pd_width(struct pd_str text);

#endif
