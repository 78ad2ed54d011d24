#include "profile/profile.h"

#include "profile/intern.h"

void pd_profile_add(struct pd_profile *profile, const struct pd_sample *sample)
{
	bool has_comm = !profile->no_comm && sample->format != PD_FORMAT_FOLDED &&
			!pd_str_is(sample->comm, "-");
	uint32_t stack = pd_intern_stack(&profile->stacks, sample, NULL);
	uint32_t comm = has_comm ? pd_stacks_add_comm(&profile->stacks, sample->comm) : PD_NO_ID;
	uint32_t key[] = { sample->event_id, stack, comm };
	uint32_t id =
		pd_digests_add(&profile->entry_ids, (struct pd_str){ (char *)key, sizeof(key) }, 0);

	if (id == profile->entries.count) {
		pd_vec_push(&profile->entries, (struct pd_profile_entry){ .event = sample->event_id,
									  .stack = stack,
									  .comm = comm });
		pd_functions_update(&profile->functions, &profile->stacks);
	}
	profile->entries.items[id].weight += sample->weight;
	profile->entries.items[id].samples += sample->format != PD_FORMAT_FOLDED;
}

void pd_profile_release(struct pd_profile *profile)
{
	pd_functions_release(&profile->functions);
	pd_stacks_release(&profile->stacks);
	pd_digests_release(&profile->entry_ids);
	free(profile->entries.items);
}

struct pd_tree_path pd_profile_path(const struct pd_profile *profile,
				    const struct pd_profile_entry *entry)
{
	struct pd_stack stack = profile->stacks.stacks.items[entry->stack];

	return (struct pd_tree_path){ stack.frames, stack.depth, entry->comm, entry->weight };
}

static bool ends_in_object(const struct pd_profile *profile, const struct pd_tree_path *path,
			   struct pd_str object)
{
	const struct pd_frame *frames = profile->stacks.frames.items;

	return path->depth && pd_str_equal(frames[path->frames[path->depth - 1]].object, object);
}

/* Keep the part that ends, or for callees starts, at the focus. False if the path misses it. */
static bool cut_at_focus(struct pd_tree_path *path, const uint32_t *function_by_frame,
			 const struct pd_selection *selection)
{
	uint32_t at = 0;

	if (path->head != PD_NO_ID && function_by_frame[path->head] == selection->focus) {
		if (selection->callers)
			path->depth = 0;
		return true;
	}
	while (at < path->depth && function_by_frame[path->frames[at]] != selection->focus)
		at++;
	if (at == path->depth)
		return false;
	if (selection->callers) {
		path->depth = at + 1;
	} else {
		path->head = PD_NO_ID;
		path->frames += at;
		path->depth -= at;
	}
	return true;
}

struct pd_tree pd_profile_tree(const struct pd_profile *profile, struct pd_selection selection)
{
	struct pd_tree tree = { .labels = profile->functions.by_frame.items,
				.from_leaves = selection.callers };

	for (size_t i = 0; i < profile->entries.count; i++) {
		const struct pd_profile_entry *entry = &profile->entries.items[i];
		struct pd_tree_path path = pd_profile_path(profile, entry);

		if (selection.event != PD_NO_ID && entry->event != selection.event)
			continue;
		if (selection.object.len && !ends_in_object(profile, &path, selection.object))
			continue;
		if (selection.focus == PD_NO_ID || cut_at_focus(&path, tree.labels, &selection))
			pd_tree_add(&tree, path);
	}
	return tree;
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct pd_tree_node *a = left, *b = right;
	const struct pd_frame *functions = context;

	if (a->total != b->total)
		return a->total < b->total ? -1 : 1;
	return pd_str_compare(functions[b->label].function, functions[a->label].function)
		       ?: (a->label < b->label) - (a->label > b->label);
}

void pd_profile_children(const struct pd_profile *profile, struct pd_tree *tree,
			 struct pd_tree_node node, struct pd_tree_nodes *out)
{
	size_t first = out->count;

	pd_tree_children(tree, node, out);
	if (out->count - first > 1)
		qsort_r(out->items + first, out->count - first, sizeof(*out->items), compare_nodes,
			profile->functions.all.items);
}
