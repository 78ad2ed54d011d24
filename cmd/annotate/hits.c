#include "cmd/annotate/hits.h"

#include "profile/site.h"

#define TIE_BREAK 1e-9

void hits_add(struct hits *hits, const struct pd_sample *sample)
{
	struct pd_sample tail = { .format = sample->format };
	struct hit hit = { .event = sample->event_id };
	uint64_t samples = 1;
	struct pd_site site;
	struct pd_str merged;
	uint32_t key[4], id;

	*pd_vec_at(&hits->weight_by_event, sample->event_id) += sample->weight;
	if (!pd_site_of_sample(sample, &site))
		return;
	tail.stack = site.frames;
	key[0] = hit.event;
	key[1] = hit.ip = pd_strings_add(&hits->texts, site.ip);
	key[2] = hit.kernel_base = pd_strings_add(&hits->texts, site.kernel_base);
	key[3] = hit.frames = pd_stacks_add(&hits->stacks, &tail);
	if (!hits->stacks.stacks.items[hit.frames].depth)
		return;
	id = pd_digests_add(&hits->ids, (struct pd_str){ (char *)key, sizeof(key) }, 0);
	if (id == hits->all.count)
		pd_vec_push(&hits->all, hit);
	if (pd_sample_field(sample, PD_MERGED_SAMPLES, &merged) &&
	    (!pd_str_to_u64(merged, &samples) || samples > UINT32_MAX))
		samples = 1;
	hits->all.items[id].weight += sample->weight;
	hits->all.items[id].samples += samples;
}

void hits_finish(struct hits *hits, const struct pd_events *events)
{
	uint32_t *column_by_event = pd_alloc(events->all.count, sizeof(*column_by_event));

	pd_functions_update(&hits->functions, &hits->stacks);
	for (size_t i = 0; i < hits->all.count; i++)
		column_by_event[hits->all.items[i].event] = true;
	for (size_t id = 0; id < events->all.count; id++) {
		if (!column_by_event[id])
			continue;
		column_by_event[id] = (uint32_t)hits->columns.count;
		pd_vec_push(&hits->columns,
			    (struct column){ events->all.items[id].name, events->all.items[id].unit,
					     hits->weight_by_event.items[id] });
	}
	for (size_t i = 0; i < hits->all.count; i++)
		hits->all.items[i].event = column_by_event[hits->all.items[i].event];
	free(column_by_event);
}

uint32_t hit_function(const struct hits *hits, const struct hit *hit)
{
	return hits->functions.by_frame.items[hits->stacks.stacks.items[hit->frames].frames[0]];
}

double hit_heat(const struct hits *hits, const struct hit *hit)
{
	double share = pd_weight_percent(hit->weight, hits->columns.items[hit->event].weight);

	return (share + TIE_BREAK) * (hit->event ? TIE_BREAK : 1);
}

void hits_release(struct hits *hits)
{
	free(hits->all.items);
	free(hits->columns.items);
	free(hits->weight_by_event.items);
	pd_strings_release(&hits->texts);
	pd_functions_release(&hits->functions);
	pd_stacks_release(&hits->stacks);
	pd_digests_release(&hits->ids);
}
