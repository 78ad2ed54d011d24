#include "cmd/annotate/choose.h"

#include "view/pattern.h"

static int compare_heat(const void *left, const void *right, void *context)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const double *heat = context;

	return heat[a] != heat[b] ? (heat[a] < heat[b] ? 1 : -1) : (a > b) - (a < b);
}

static struct choice rank(const struct hits *hits, bool inlined_too)
{
	double *heat = pd_alloc(hits->functions.all.count, sizeof(*heat));
	struct choice ranked = { 0 };

	for (size_t i = 0; i < hits->all.count; i++) {
		const struct hit *hit = &hits->all.items[i];
		struct pd_stack stack = hits->stacks.stacks.items[hit->frames];

		for (uint32_t at = 0; at < (inlined_too ? stack.depth : 1); at++)
			heat[hits->functions.by_frame.items[stack.frames[at]]] +=
				hit_heat(hits, hit);
	}
	for (uint32_t id = 0; id < hits->functions.all.count; id++)
		if (heat[id] > 0)
			pd_vec_push(&ranked, id);
	if (ranked.count)
		qsort_r(ranked.items, ranked.count, sizeof(*ranked.items), compare_heat, heat);
	free(heat);
	return ranked;
}

struct choice choose_by_heat(const struct hits *hits)
{
	return rank(hits, false);
}

static bool is_called(const struct pd_frame *function, const char *name)
{
	struct pd_str rest = pd_str(name);

	return pd_str_equal(rest, function->function) ||
	       (pd_str_skip(&rest, function->object.ptr) && pd_str_skip(&rest, "`") &&
		pd_str_equal(rest, function->function));
}

struct choice choose_by_name(const struct hits *hits, const char *name)
{
	const struct pd_frame *functions = hits->functions.all.items;
	struct choice ranked = rank(hits, true), chosen = { 0 };
	struct pd_pattern pattern;
	struct pd_error err;

	for (size_t i = 0; i < ranked.count; i++)
		if (is_called(&functions[ranked.items[i]], name))
			pd_vec_push(&chosen, ranked.items[i]);
	/* A name such as "operator()(" or "[libc.so.6]" is no pattern, and just has no samples. */
	if (!chosen.count && *name != '[' && pd_pattern_compile(&pattern, name, false, &err) == 0) {
		for (size_t i = 0; i < ranked.count && !chosen.count; i++)
			if (pd_pattern_matches(&pattern, &functions[ranked.items[i]]))
				pd_vec_push(&chosen, ranked.items[i]);
		pd_pattern_release(&pattern);
	}
	free(ranked.items);
	return chosen;
}

bool hit_is_in(const struct hits *hits, const struct hit *hit, uint32_t function)
{
	struct pd_stack stack = hits->stacks.stacks.items[hit->frames];

	for (uint32_t at = 0; at < stack.depth; at++)
		if (hits->functions.by_frame.items[stack.frames[at]] == function)
			return true;
	return false;
}
