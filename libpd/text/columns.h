/* The two formats that have one sample a line. Only the reader uses this. Both functions take a
 * line without blanks at its ends, and give NULL with the sample filled, or what is wrong. */
#ifndef PD_TEXT_COLUMNS_H
#define PD_TEXT_COLUMNS_H

#include "text/sample.h"

const char *pd_parse_stream_line(struct pd_str line, struct pd_sample *sample);
const char *pd_parse_folded_line(struct pd_str line, struct pd_sample *sample);

#endif
