/* Numbered ranges of addresses, which may overlap. All zeroes is empty; add, sort, then look up.
 * free(all.items) releases it. */
#ifndef PD_SYMBOLS_SPANS_H
#define PD_SYMBOLS_SPANS_H

#include <stdint.h>

#include "base/alloc.h"

struct pd_span {
	uint64_t low, high;
	uint64_t reach; /* the highest end of this span and those before it */
	uint32_t id;
};

struct pd_spans {
	PD_VEC(struct pd_span) all;
};

/* Code that the linker discarded, and left described at address 0 or 1, is passed over. */
void pd_spans_add(struct pd_spans *spans, uint64_t low, uint64_t high, uint32_t id);
void pd_spans_sort(struct pd_spans *spans);

/* Of the spans that hold the address, the one that starts last; among those, the lowest id. NULL if
 * there is none. */
const struct pd_span *pd_spans_at(const struct pd_spans *spans, uint64_t address);

#endif
