#include "cmd/annotate/hits.h"

#define TIE_BREAK 1e-9

void hits_finish(struct hits *hits)
{
	struct pd_profile *profile = &hits->sites.profile;
	const struct pd_events *events = &profile->totals.events;
	uint32_t *column_by_event = pd_alloc(events->all.count, sizeof(*column_by_event));

	pd_profile_find_functions(profile);
	for (size_t i = 0; i < profile->entries.count; i++)
		column_by_event[profile->entries.items[i].event] = true;
	for (size_t id = 0; id < events->all.count; id++) {
		if (!column_by_event[id])
			continue;
		column_by_event[id] = (uint32_t)hits->columns.count;
		pd_vec_push(&hits->columns, events->all.items[id]);
	}
	for (size_t i = 0; i < profile->entries.count; i++)
		profile->entries.items[i].event = column_by_event[profile->entries.items[i].event];
	free(column_by_event);
}

uint32_t hit_function(const struct hits *hits, const struct pd_entry *hit)
{
	return hits->sites.profile.function_by_frame
		.items[hits->sites.profile.stacks.stacks.items[hit->stack].frames[0]];
}

const struct pd_frame *hit_frame(const struct hits *hits, const struct pd_entry *hit,
				 bool innermost)
{
	const struct pd_stacks *table = &hits->sites.profile.stacks;
	struct pd_stack stack = table->stacks.items[hit->stack];

	return &table->frames.items[stack.frames[innermost ? stack.depth - 1 : 0]];
}

double hit_heat(const struct hits *hits, const struct pd_entry *hit)
{
	double share = pd_weight_percent(hit->weight, hits->columns.items[hit->event].weight);

	return (share + TIE_BREAK) * (hit->event ? TIE_BREAK : 1);
}
