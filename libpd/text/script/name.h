/* Function names in perf script text: parameter lists are dropped, templates are kept. */
#ifndef PD_TEXT_SCRIPT_NAME_H
#define PD_TEXT_SCRIPT_NAME_H

#include "base/buf.h"

/* Append the first name of a symbol, and leave in *symbol what follows its "->", or nothing. */
void pd_script_name_take(struct pd_str *symbol, struct pd_buf *name);

#endif
