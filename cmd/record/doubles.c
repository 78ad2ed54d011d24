#include "cmd/record/doubles.h"

/* A thread's value is a map from an event and a CPU to the id that speaks for them. */
static void free_thread(void *ids)
{
	if (ids)
		pd_map_release(ids, NULL);
	free(ids);
}

bool doubles_is_repeat(struct doubles *doubles, const struct pd_perf_sample *sample)
{
	uint64_t place = (uint64_t)sample->event->index << 32 | (uint32_t)sample->cpu;
	struct pd_map *ids = pd_map_get(&doubles->by_thread, sample->tid);
	void *id = (void *)(uintptr_t)sample->id, *first;

	if (!ids) {
		ids = pd_alloc(1, sizeof(*ids));
		pd_map_put(&doubles->by_thread, sample->tid, ids);
	}
	first = pd_map_get(ids, place);
	if (!first)
		pd_map_put(ids, place, id);
	return first && first != id;
}

void doubles_forget(struct doubles *doubles, int32_t tid)
{
	free_thread(pd_map_remove(&doubles->by_thread, tid));
}

void doubles_release(struct doubles *doubles)
{
	pd_map_release(&doubles->by_thread, free_thread);
}
