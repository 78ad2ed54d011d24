/* What perf script's -F prints besides headers and frames: registers, branches, instructions,
 * physical addresses, page sizes and source. None of it may be taken for a name or a frame. */
#ifndef PD_TEXT_SCRIPT_EXTRAS_H
#define PD_TEXT_SCRIPT_EXTRAS_H

#include "base/str.h"

enum {
	PD_SCRIPT_COLUMN = 16 /* the width of an address, and of a padded command */
};

/* The text without the fields that follow a sample's last frame. */
struct pd_str pd_script_drop_extras(struct pd_str text);
/* Whether the line holds only such fields. After a call chain, it stands for the blank line. */
bool pd_script_is_trailing_line(struct pd_str line);
/* Whether it is what srcline puts under a frame: "  file.c:12", "  libc.so.6[7f01]" or "  ??:0". */
bool pd_script_is_source_line(struct pd_str line);
/* Whether it is a line of srccode, brstackinsn, bpf-output or metric. */
bool pd_script_is_listing_line(struct pd_str line);

#endif
