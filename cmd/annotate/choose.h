/* Which functions the user means. */
#ifndef ANNOTATE_CHOOSE_H
#define ANNOTATE_CHOOSE_H

#include "cmd/annotate/hits.h"

struct choice {
	uint32_t *items; /* functions, hottest first */
	size_t count, capacity;
};

/* All that hold sampled code. */
struct choice choose_by_heat(const struct hits *hits);

/* Those called `name` or object`name, inlined ones too; failing that, those with its short form. */
struct choice choose_by_name(const struct hits *hits, const char *name);

/* Append advice that names the hottest functions whose names hold `name`. */
void add_similar_names(struct pd_buf *out, const struct hits *hits, const char *name);

/* Whether a hit is in the function, or in a copy of it that was inlined. */
bool hit_is_in(const struct hits *hits, const struct pd_entry *hit, uint32_t function);

#endif
