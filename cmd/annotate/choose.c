#include "cmd/annotate/choose.h"

#include "symbols/names/shorten.h"

enum {
	MAX_SUGGESTIONS = 3
};

static int compare_heat(const void *left, const void *right, void *context)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const double *heat = context;

	return heat[a] != heat[b] ? (heat[a] < heat[b] ? 1 : -1) : (a > b) - (a < b);
}

static struct choice rank(const struct hits *hits, bool inlined_too)
{
	double *heat = pd_alloc(hits->sites.profile.functions.count, sizeof(*heat));
	struct choice ranked = { 0 };

	for (size_t i = 0; i < hits->sites.profile.entries.count; i++) {
		const struct pd_entry *hit = &hits->sites.profile.entries.items[i];
		struct pd_stack stack = hits->sites.profile.stacks.stacks.items[hit->stack];

		for (uint32_t at = 0; at < (inlined_too ? stack.depth : 1); at++)
			heat[hits->sites.profile.function_by_frame.items[stack.frames[at]]] +=
				hit_heat(hits, hit);
	}
	for (uint32_t id = 0; id < hits->sites.profile.functions.count; id++)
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

static bool has_short_form(const struct pd_frame *function, const char *name)
{
	struct pd_buf own = { 0 }, wanted = { 0 };
	bool same;

	pd_add_short_name(&own, function->function);
	pd_add_short_name(&wanted, pd_str(name));
	same = pd_str_equal(pd_buf_str(&own), pd_buf_str(&wanted));
	pd_buf_release(&own);
	pd_buf_release(&wanted);
	return same;
}

static bool holds_text(const struct pd_frame *function, const char *text)
{
	return strcasestr(function->function.ptr, text);
}

static struct choice choose(const struct hits *hits, const char *name,
			    bool (*fits)(const struct pd_frame *function, const char *name))
{
	struct choice choice = rank(hits, true);
	size_t kept = 0;

	for (size_t i = 0; i < choice.count; i++)
		if (fits(&hits->sites.profile.functions.items[choice.items[i]], name))
			choice.items[kept++] = choice.items[i];
	choice.count = kept;
	return choice;
}

struct choice choose_by_name(const struct hits *hits, const char *name)
{
	struct choice choice = choose(hits, name, is_called);

	if (choice.count)
		return choice;
	free(choice.items);
	return choose(hits, name, has_short_form);
}

void add_similar_names(struct pd_buf *out, const struct hits *hits, const char *name)
{
	struct choice choice = choose(hits, name, holds_text);

	pd_buf_add_text(out, choice.count ? "there are some in "
					  : "pd-top lists the functions that have some");
	for (size_t i = 0; i < PD_MIN(choice.count, MAX_SUGGESTIONS); i++)
		pd_buf_printf(out, "%s%s", i ? ", " : "",
			      hits->sites.profile.functions.items[choice.items[i]].function.ptr);
	free(choice.items);
}

bool hit_is_in(const struct hits *hits, const struct pd_entry *hit, uint32_t function)
{
	struct pd_stack stack = hits->sites.profile.stacks.stacks.items[hit->stack];

	for (uint32_t at = 0; at < stack.depth; at++)
		if (hits->sites.profile.function_by_frame.items[stack.frames[at]] == function)
			return true;
	return false;
}
