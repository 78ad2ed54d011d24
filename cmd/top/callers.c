#include "cmd/top/callers.h"

void callers_add(struct callers *callers, struct pd_stack rows, pd_weight weight)
{
	callers->stacks++;
	for (uint32_t i = 1; i < rows.depth; i++) {
		uint32_t key[] = { rows.frames[i], rows.frames[i - 1] };
		struct call *call;

		if (key[0] == key[1])
			continue;
		call = pd_vec_at(&callers->calls, pd_strings_add(&callers->ids, PD_BYTES(key)));
		if (call->last_stack != callers->stacks)
			*call = (struct call){ call->weight + weight, key[0], key[1],
					       callers->stacks };
	}
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (a->caller > b->caller) - (a->caller < b->caller);
}

struct calls callers_of(const struct callers *callers, uint32_t row)
{
	struct calls calls = { 0 };

	for (size_t i = 0; i < callers->calls.count; i++)
		if (callers->calls.items[i].callee == row && callers->calls.items[i].weight)
			pd_vec_push(&calls, callers->calls.items[i]);
	if (calls.count)
		qsort(calls.items, calls.count, sizeof(*calls.items), compare_calls);
	return calls;
}

void callers_release(struct callers *callers)
{
	free(callers->calls.items);
	pd_strings_release(&callers->ids);
}
