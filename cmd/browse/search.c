#include "cmd/browse/search.h"

#include <ctype.h>

#include "profile/pattern.h"

struct search {
	struct outline *outline;
	const bool *wanted;
	uint32_t *deepest; /* by path, the depth of its last wanted function, or 0 */
};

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

/* Open the cursor's row if it hides a wanted function. Returns how many rows that adds. */
static size_t reveal(const struct search *search)
{
	const struct row *row = outline_current(search->outline);

	for (uint32_t i = row->node.first; i < row->node.end && !row->open; i++)
		if (search->deepest[search->outline->tree.items.items[i].path] > row->node.depth)
			return outline_open(search->outline);
	return 0;
}

static void step_forwards(const struct search *search)
{
	struct outline *outline = search->outline;

	reveal(search);
	outline_go_to(outline, (outline_cursor(outline) + 1) % outline_count(outline));
}

static void step_backwards(const struct search *search)
{
	struct outline *outline = search->outline;
	size_t added;

	outline_go_to(outline, outline_cursor(outline) ? outline_cursor(outline) - 1 : SIZE_MAX);
	while ((added = reveal(search)))
		outline_go_to(outline, outline_cursor(outline) + added);
}

bool search_step(struct outline *outline, const bool *wanted, bool backwards)
{
	struct search search = { outline, wanted,
				 pd_alloc(outline->tree.paths.count, sizeof(*search.deepest)) };
	bool any = false;

	for (uint32_t path = 0; path < outline->tree.paths.count; path++) {
		search.deepest[path] = deepest_wanted(&outline->tree, path, wanted);
		any |= search.deepest[path] > 0;
	}
	while (any) {
		(backwards ? step_backwards : step_forwards)(&search);
		if (wanted[outline_current(outline)->node.label])
			break;
	}
	free(search.deepest);
	return any;
}
