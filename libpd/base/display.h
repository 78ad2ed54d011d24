/* Untrusted names, made harmless for the place where they are shown. Each function appends.
 * Control characters, text-direction overrides and bytes that are not UTF-8 become a visible \xHH;
 * the result is always valid UTF-8. */
#ifndef PD_BASE_DISPLAY_H
#define PD_BASE_DISPLAY_H

#include "base/buf.h"

/* For a terminal or a table. */
void pd_add_printable(struct pd_buf *out, struct pd_str name);
/* The same for text whose tabs and line ends must stay, such as lines that pass through a filter.
 */
void pd_add_printable_lines(struct pd_buf *out, struct pd_str text);
/* For a tab-separated column. Where a spreadsheet would take the text for a formula or a quoted
 * cell, its first character is spelled \xHH too. A number and a lone "-" stay as they are. */
void pd_add_cell(struct pd_buf *out, struct pd_str name);
/* For XML and HTML text, or an attribute in either kind of quotes. */
void pd_add_xml(struct pd_buf *out, struct pd_str name);
/* A JSON string with its quotes, safe inside a script element or a CDATA section too. */
void pd_add_json(struct pd_buf *out, struct pd_str name);

#endif
