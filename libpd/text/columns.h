/* The two formats that have one sample a line. Both functions take a line without blanks at its
 * ends, and fill the sample with views of it. They return 0 or -1. */
#ifndef PD_TEXT_COLUMNS_H
#define PD_TEXT_COLUMNS_H

#include "base/error.h"
#include "text/sample.h"

int pd_parse_stream_line(struct pd_str line, struct pd_sample *sample, struct pd_error *err);
int pd_parse_folded_line(struct pd_str line, struct pd_sample *sample, struct pd_error *err);

#endif
