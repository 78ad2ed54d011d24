/* A radix sort with names for digits. Folded text comes nearly in order, so each item notes how far
 * it is known to agree with the one before it, and few frames are read again. That is why this is
 * not a walk over tree/tree.h, which reads every frame at every level. */
#include "order.h"

struct item {
	uint32_t entry;
	uint32_t agreed; /* at least so many levels are those of the item before it */
};

/* Items whose stacks agree below a level. */
struct run {
	uint32_t first, end, level;
};

/* Neighbours in a run that are known to agree at its level too. */
struct segment {
	uint32_t first, end, name;
};

/* All the items of a run that have one name at its level. */
struct group {
	pd_weight width; /* left at 0 when the order is by name */
	uint32_t name;	 /* names.count for the stacks that have ended */
	uint32_t size;
};

struct sorter {
	const struct profile *profile;
	bool by_weight, reverse;
	struct item *items, *spare;
	uint32_t *slots; /* by name: its group plus 1, then where its next item goes; else 0 */
	PD_VEC(struct segment) segments;
	PD_VEC(struct group) groups;
	PD_VEC(struct run) pending;
};

static const struct stack *stack_of(const struct profile *profile, uint32_t entry)
{
	return &profile->stacks.items[profile->entries.items[entry].stack];
}

static void add_segment(struct sorter *sorter, uint32_t first, uint32_t end, uint32_t level)
{
	const struct profile *profile = sorter->profile;
	const struct stack *stack = stack_of(profile, sorter->items[first].entry);
	bool ended = level == stack_depth(stack);
	uint32_t name =
		ended ? profile->names.count : stack_name(profile, stack, level, sorter->reverse);
	struct group *group;

	pd_vec_push(&sorter->segments, (struct segment){ first, end, name });
	if (!sorter->slots[name]) {
		pd_vec_push(&sorter->groups, (struct group){ .name = name });
		sorter->slots[name] = sorter->groups.count;
	}
	group = pd_vec_at(&sorter->groups, sorter->slots[name] - 1);
	group->size += end - first;
	if (sorter->by_weight && !ended)
		for (uint32_t i = first; i < end; i++)
			group->width +=
				entry_width(&profile->entries.items[sorter->items[i].entry]);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	if (a->width != b->width)
		return a->width > b->width ? -1 : 1;
	return a->name < b->name ? -1 : 1;
}

/* Gives each group its place, and queues those that have more to sort. */
static void place_groups(struct sorter *sorter, struct run run)
{
	qsort(sorter->groups.items, sorter->groups.count, sizeof(struct group), compare_groups);
	for (size_t i = 0; i < sorter->groups.count; i++) {
		const struct group *group = &sorter->groups.items[i];

		if (group->size > 1 && group->name != sorter->profile->names.count)
			pd_vec_push(
				&sorter->pending,
				(struct run){ run.first, run.first + group->size, run.level + 1 });
		sorter->slots[group->name] = run.first;
		run.first += group->size;
	}
}

static void split_run(struct sorter *sorter, struct run run)
{
	struct item *items = sorter->items;

	sorter->segments.count = sorter->groups.count = 0;
	for (uint32_t first = run.first, end; first < run.end; first = end) {
		for (end = first + 1; end < run.end && items[end].agreed > run.level;)
			end++;
		items[first].agreed = 0; /* it is about to follow another item */
		add_segment(sorter, first, end, run.level);
	}
	place_groups(sorter, run);
	if (sorter->groups.count > 1) {
		for (size_t i = 0; i < sorter->segments.count; i++) {
			struct segment segment = sorter->segments.items[i];
			uint32_t size = segment.end - segment.first;

			memcpy(sorter->spare + sorter->slots[segment.name], items + segment.first,
			       size * sizeof(*items));
			sorter->slots[segment.name] += size;
		}
		memcpy(items + run.first, sorter->spare + run.first,
		       (run.end - run.first) * sizeof(*items));
	}
	for (size_t i = 0; i < sorter->groups.count; i++)
		sorter->slots[sorter->groups.items[i].name] = 0;
}

/* Follows each cycle of the permutation, which saves a second array of entries. */
static void move_entries(struct entry *entries, struct item *items, size_t count)
{
	for (uint32_t start = 0; start < count; start++) {
		struct entry displaced = entries[start];

		for (uint32_t to = start; items[to].entry != to;) {
			uint32_t from = items[to].entry;

			entries[to] = from == start ? displaced : entries[from];
			items[to].entry = to;
			to = from;
		}
	}
}

void order_entries(struct profile *profile, enum order order, bool reverse)
{
	struct sorter sorter = { profile, order == ORDER_WEIGHT, .reverse = reverse };
	uint32_t count = profile->entries.count;

	if (order == ORDER_TIME || count < 2)
		return;
	sorter.items = pd_alloc(count, sizeof(*sorter.items));
	sorter.spare = pd_alloc(count, sizeof(*sorter.spare));
	sorter.slots = pd_alloc(profile->names.count + 1, sizeof(*sorter.slots));
	for (uint32_t i = 1; i < count; i++)
		sorter.items[i] = (struct item){ i, stacks_shared(profile, stack_of(profile, i - 1),
								  stack_of(profile, i), reverse) };

	pd_vec_push(&sorter.pending, (struct run){ 0, count, 0 });
	while (sorter.pending.count)
		split_run(&sorter, sorter.pending.items[--sorter.pending.count]);
	move_entries(profile->entries.items, sorter.items, count);

	free(sorter.items);
	free(sorter.spare);
	free(sorter.slots);
	free(sorter.segments.items);
	free(sorter.groups.items);
	free(sorter.pending.items);
}
