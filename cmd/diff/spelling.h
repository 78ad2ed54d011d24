/* The ways in which compilers and profilers vary a function's name. Each takes any bytes. */
#ifndef DIFF_SPELLING_H
#define DIFF_SPELLING_H

#include "base/buf.h"

/* Append the text with each hexadecimal number spelled "0x...". */
void spelling_add_without_hex(struct pd_buf *out, struct pd_str text);

/* Append a name with the escapes that old demanglers leave in Rust's ("$LT$", "..") undone. */
void spelling_add_unescaped(struct pd_buf *out, struct pd_str name);

/* Remove compiler suffixes. True if one marks a part split off the function. */
bool spelling_drop_suffixes(struct pd_str *name);

/* Append what is left of a short name after all that perf and stackcollapse-perf.pl may lose. */
void spelling_add_key(struct pd_buf *out, struct pd_str name);

/* Append what the names that glibc gives to one function have in common. Different functions may
 * share this, as the kernel's schedule and __schedule do. */
void spelling_add_alias_key(struct pd_buf *out, struct pd_str name);

/* stackcollapse-perf.pl ends a name at its first parenthesis, even one inside a template or a
 * lambda. If this name ends inside brackets, give what comes before them. */
bool spelling_is_cut(struct pd_str name, struct pd_str *stem);

#endif
