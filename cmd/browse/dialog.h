/* The screens that cover the tree for a while, and the keys that all screens share. */
#ifndef BROWSE_DIALOG_H
#define BROWSE_DIALOG_H

#include "base/buf.h"

#define KEY_CONTROL(letter) ((letter)&0x1f)

enum {
	KEY_ESCAPE = 27,
	KEY_TEXT = 0x10000 /* added to a character beyond ASCII */
};

/* Wait for a key; Enter and Backspace each come as one code. If the terminal is gone, exits. */
int read_key(void);

/* Where a key that moves takes a cursor among `count` rows. False for any other key. */
bool move_by_key(int key, size_t *position, size_t count, size_t page);

/* The first row to show of `count`, as near to `top` as keeps the cursor on a page. */
size_t scroll_to(size_t cursor, size_t top, size_t count, size_t page);

/* Show printable lines with a cursor that starts at *position. Returns true, with the line in
 * *position, if the user chose one with Enter. */
bool choose_line(const char *title, struct pd_str lines, size_t *position);

/* Show printable lines to be read. */
void show_lines(const char *title, struct pd_str lines);

/* Show pd-annotate's output, coloured by share, with the cursor on the hottest line. Enter follows
 * a jump, and on a call it hands the callee's name to `open`. */
void show_listing(const char *title, struct pd_str lines,
		  void (*open)(void *context, struct pd_str name), void *context);

/* Take a line of text at the foot of the screen. False if the user gave up. */
bool prompt(const char *label, struct pd_buf *text, void (*redraw)(void *context), void *context);

#endif
