/* The short form of a demangled name: no return type, parameters, qualifiers, ABI tags, template or
 * generic arguments, or Rust hash.
 *
 *   void std::vector<int>::push_back<int>(int&&) const    std::vector::push_back
 *   main::{lambda(int)#1}::operator()(int) const          main::{lambda#1}::operator()
 *   (anonymous namespace)::parse(char*) [clone .cold]     (anonymous namespace)::parse.cold
 *   <alloc::vec::Vec<T> as core::ops::Drop>::drop         <alloc::vec::Vec as
 * core::ops::Drop>::drop
 */
#ifndef PD_SYMBOLS_NAMES_SHORTEN_H
#define PD_SYMBOLS_NAMES_SHORTEN_H

#include "base/buf.h"

/* Append the short form. It takes any bytes, in linear time, and a short name stays as it is; so do
 * names whose brackets do not balance, and Go's "main.(*T).method". */
void pd_add_short_name(struct pd_buf *out, struct pd_str name);

/* Spell the constructor or destructor of a C++ lambda as such, in the short name from `start` on.
 */
void pd_name_lambda_member(struct pd_buf *out, size_t start);

/* Only the part of that which concerns Go: "main.Map[go.shape.int]" becomes "main.Map[...]", as Go
 * itself prints it. For any other name, appends nothing and returns false. */
bool pd_add_short_go_name(struct pd_buf *out, struct pd_str name);

#endif
