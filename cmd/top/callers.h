/* Which rows called which of late, for the live view. */
#ifndef TOP_CALLERS_H
#define TOP_CALLERS_H

#include "profile/stacks.h"

struct call {
	pd_weight weight;
	uint32_t callee, caller; /* rows */
	uint64_t last_stack;
};

struct calls {
	struct call *items;
	size_t count, capacity;
};

/* All zeroes is empty. */
struct callers {
	struct calls calls;
	struct pd_strings ids;
	uint64_t stacks;
};

/* A stack of rows adds its weight once to each call that it holds. Recursion is left out. */
void callers_add(struct callers *callers, struct pd_stack rows, pd_weight weight);

/* The calls of a row that have any weight, heaviest first. The caller frees the items. */
struct calls callers_of(const struct callers *callers, uint32_t row);

void callers_release(struct callers *callers);

#endif
