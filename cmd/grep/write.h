/* A sample, written again in the format that it came in. */
#ifndef GREP_WRITE_H
#define GREP_WRITE_H

#include "cmd/grep/shape.h"

/* Append it with only the frames that the shape keeps, or "[hidden]" if that is none. */
void write_sample(struct pd_buf *out, const struct pd_sample *sample, const struct shape *shape);

#endif
