/* The tables that all threads of a Firefox Profiler file share. */
#ifndef EXPORT_FIREFOX_TABLES_H
#define EXPORT_FIREFOX_TABLES_H

#include "cmd/export/profile.h"

/* Append the member "categories", for the profile's "meta". */
void firefox_add_categories(struct pd_buf *out);

/* Append the member "shared", flushing as it goes. Returns, for each of the profile's stacks, its
 * row in the stack table; the caller frees that. */
uint32_t *firefox_add_shared(struct pd_buf *out, const struct profile *profile);

#endif
