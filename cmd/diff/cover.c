#include "cmd/diff/cover.h"

struct cover cover_make(const struct runs *runs)
{
	size_t functions = runs->names.shown.count;

	return (struct cover){ pd_alloc(functions, sizeof(double)),
			       pd_alloc(functions, sizeof(uint32_t)),
			       pd_alloc(runs->profile.entries.count, sizeof(bool)) };
}

void cover_add(struct cover *cover, const struct runs *runs, uint32_t function)
{
	const uint32_t *functions = runs->names.function_by_frame.items;

	for (uint32_t entry = 0; entry < runs->profile.entries.count; entry++) {
		struct pd_stack stack = pd_entry_stack(&runs->profile, entry);
		uint32_t at = cover->has_entry[entry] ? stack.depth : 0;
		double change;

		while (at < stack.depth && functions[stack.frames[at]] != function)
			at++;
		if (at == stack.depth)
			continue;
		cover->has_entry[entry] = true;
		change = runs_value(runs, entry) * (side_of(runs, entry) == AFTER ? 1 : -1);
		for (at = 0; at < stack.depth; at++) {
			uint32_t id = functions[stack.frames[at]];

			cover->change[id] += cover->last_entry[id] == entry + 1 ? 0 : change;
			cover->last_entry[id] = entry + 1;
		}
	}
}

void cover_release(struct cover *cover)
{
	free(cover->change);
	free(cover->last_entry);
	free(cover->has_entry);
}
