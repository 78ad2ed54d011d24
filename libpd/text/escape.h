/* The escapes of the sample stream, as pd-stream(5) gives them. Each function appends. */
#ifndef PD_TEXT_ESCAPE_H
#define PD_TEXT_ESCAPE_H

#include "base/buf.h"

/* For a column, a field's value or metadata. */
void pd_escape(struct pd_buf *out, struct pd_str bytes);
/* For a part of a frame: semicolons and backticks are escaped too. */
void pd_escape_name(struct pd_buf *out, struct pd_str bytes);
/* A backslash that starts no escape stands for itself. */
void pd_unescape(struct pd_buf *out, struct pd_str text);

#endif
