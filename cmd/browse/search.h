/* Finding functions in an outline, also under closed rows. */
#ifndef BROWSE_SEARCH_H
#define BROWSE_SEARCH_H

#include "cmd/browse/outline.h"

/* By function, whether the text is part of its name or matches it as a pattern. Case counts only if
 * the text has a capital. The caller frees the result. */
bool *search_functions(const struct pd_profile *profile, const char *text);

/* The weight of the outline's stacks that hold a wanted function, each counted once. */
pd_weight search_weight(const struct outline *outline, const bool *wanted);

/* Append the nodes of the wanted functions, heaviest first. */
void search_matches(struct outline *outline, const bool *wanted, struct pd_tree_nodes *matches);

#endif
