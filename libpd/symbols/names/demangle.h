/* Symbols, as people write them. */
#ifndef PD_SYMBOLS_NAMES_DEMANGLE_H
#define PD_SYMBOLS_NAMES_DEMANGLE_H

#include "base/buf.h"

enum pd_name_form {
	PD_NAME_SHORT, /* as names/shorten.h makes it */
	PD_NAME_FULL
};

/* Append a C++ or Rust (legacy or v0) symbol demangled; any other, or one that is damaged or
 * expands beyond reason, as it is. A version ("@@GLIBC_2.2.5") is dropped; "@plt" stays, and so
 * does a compiler's suffix, spelled as in C in the short form ("parse.cold"). */
void pd_add_demangled(struct pd_buf *out, struct pd_str symbol, enum pd_name_form form);

#endif
