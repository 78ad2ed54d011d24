/* The whole profile and the settings, packed for share/flame/profile.js to read. With it the script
 * can search and zoom into frames that were too thin to draw.
 *
 * The bytes are one line of JSON, then LEB128 numbers. For each entry:
 *   stack     0 for a new one, followed by the levels it shares with the last new one, the number
 *             of its other levels and their names; else its number, counted from 1
 *   weight    in units of the last decimal place that any weight uses
 *   before    likewise, if the profile is differential
 *   track     if there are several
 *   time      if the profile is timed: microseconds after the last entry's, in zigzag coding
 * They are cut into pieces, because XML parsers limit the size of a text node, and each piece is
 * deflated and written in base64. No name can become markup that way. */
#ifndef PD_FLAME_PAYLOAD_H
#define PD_FLAME_PAYLOAD_H

#include "profile.h"

/* Appends one script element of the class "payload" for each piece, and flushes as it goes. */
void payload_write(struct pd_buf *out, const struct profile *profile,
		   const struct settings *settings);

#endif
