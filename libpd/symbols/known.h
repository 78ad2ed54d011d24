/* Spells the functions of JIT compilers and runtimes, alike by whatever route they were found. */
#ifndef PD_SYMBOLS_KNOWN_H
#define PD_SYMBOLS_KNOWN_H

#include "symbols/lookup.h"
#include "text/known.h"

/* Append the named frame, with a semicolon after it. The line is 0 if there is none. */
void pd_answer_add_known(struct pd_buf *text, const struct pd_known_code *code, uint64_t line,
			 const struct pd_naming *settings);

#endif
