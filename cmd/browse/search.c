#include "cmd/browse/search.h"

#include <ctype.h>

#include "profile/pattern.h"

static bool has_capital(const char *text)
{
	while (*text && !isupper((unsigned char)*text))
		text++;
	return *text;
}

bool *search_functions(const struct pd_profile *profile, const char *text)
{
	bool *wanted = pd_alloc(profile->functions.count, sizeof(*wanted)), any = false;
	char *(*find)(const char *, const char *) = has_capital(text) ? strstr : strcasestr;
	struct pd_pattern pattern;
	struct pd_error err;

	for (size_t id = 0; id < profile->functions.count; id++)
		any |= wanted[id] = find(profile->functions.items[id].function.ptr, text);
	if (any || pd_pattern_compile(&pattern, text, !has_capital(text), &err) < 0)
		return wanted;
	for (size_t i = 0; i < profile->stacks.frames.count; i++)
		if (pd_pattern_matches(&pattern, &profile->stacks.frames.items[i]))
			wanted[profile->function_by_frame.items[i]] = true;
	pd_pattern_release(&pattern);
	return wanted;
}

static uint32_t deepest_wanted(const struct pd_tree *tree, uint32_t path, const bool *wanted)
{
	uint32_t deepest = 0, label;

	for (uint32_t depth = 0;
	     (label = pd_tree_label(tree, &tree->paths.items[path], depth)) != PD_NO_ID; depth++)
		if (wanted[label])
			deepest = depth + 1;
	return deepest;
}

pd_weight search_weight(const struct outline *outline, const bool *wanted)
{
	pd_weight weight = 0;

	for (uint32_t path = 0; path < outline->tree.paths.count; path++)
		if (deepest_wanted(&outline->tree, path, wanted))
			weight += outline->tree.paths.items[path].weight;
	return weight;
}

static int compare_matches(const void *left, const void *right)
{
	const struct pd_tree_node *a = left, *b = right;

	if (a->total != b->total)
		return a->total < b->total ? 1 : -1;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return (a->first > b->first) - (a->first < b->first);
}

void search_matches(struct outline *outline, const bool *wanted, struct pd_tree_nodes *matches)
{
	struct pd_tree *tree = &outline->tree;
	uint32_t *deepest = pd_alloc(tree->paths.count, sizeof(*deepest));
	struct pd_tree_nodes waiting = { 0 };

	for (uint32_t path = 0; path < tree->paths.count; path++)
		deepest[path] = deepest_wanted(tree, path, wanted);
	pd_vec_push(&waiting, pd_tree_root(tree));
	while (waiting.count) {
		struct pd_tree_node node = waiting.items[--waiting.count];
		uint32_t at = node.first;

		if (node.depth && wanted[node.label])
			pd_vec_push(matches, node);
		while (at < node.end && deepest[tree->items.items[at].path] <= node.depth)
			at++;
		if (at < node.end)
			pd_tree_children(tree, node, &waiting);
	}
	if (matches->count)
		qsort(matches->items, matches->count, sizeof(*matches->items), compare_matches);
	free(waiting.items);
	free(deepest);
}
