/* The whole terminal, through ncurses. It is /dev/tty, so standard input and output stay free for
 * pipes. While it is open, what the command writes to a terminal's standard error is held back; it
 * appears when the screen closes, which exit() does too. */
#ifndef PD_TERM_SCREEN_H
#define PD_TERM_SCREEN_H

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "base/error.h"
#include "base/str.h"

/* Whether there is a terminal to open: 0 or -1. */
int pd_screen_check(struct pd_error *err);

/* Returns the descriptor on which keys arrive, or -1. */
int pd_screen_open(struct pd_error *err);
/* Does nothing unless the screen is open. */
void pd_screen_close(void);

/* Fill a row with printable text, less its first `skip` columns. Text that is cut ends in a mark.
 */
void pd_screen_line(int row, attr_t style, struct pd_str text, size_t skip);

/* The style for a share of the profile: hot, warm or plain. */
attr_t pd_screen_heat(double percent);

#endif
