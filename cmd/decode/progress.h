/* A line on the terminal that tells how far a long run has got. */
#ifndef PD_DECODE_PROGRESS_H
#define PD_DECODE_PROGRESS_H

#include <stdint.h>

#include "base/alloc.h"

/* Call often. It shows nothing in the first second, nor unless standard error is a terminal and
 * standard output is not. */
void progress_show(const char *activity, uint64_t done, uint64_t total);
void progress_clear(void);

/* pd_warn, on a line of its own. */
void progress_warn(const char *format, ...) PD_PRINTF(1);

#endif
