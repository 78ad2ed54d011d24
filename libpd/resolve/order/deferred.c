#include "resolve/order/deferred.h"

enum {
	DEFER_CALLCHAIN_FLAG = 38,
	DEFER_OUTPUT_FLAG = 39
};

bool pd_defers_chains(const struct pd_perf_event *event)
{
	return pd_attr_has_flag(&event->attr, DEFER_CALLCHAIN_FLAG) ||
	       pd_attr_has_flag(&event->attr, DEFER_OUTPUT_FLAG);
}

static uint64_t key_of(int32_t tid, uint64_t cookie)
{
	uint64_t both[] = { tid, cookie };

	return pd_hash(both, sizeof(both));
}

bool pd_deferred_key(const struct pd_perf_sample *sample, uint64_t *key)
{
	const struct pd_words *chain = &sample->chain;

	if (chain->count < 2 || pd_word(chain, chain->count - 2) != PD_CONTEXT_USER_DEFERRED)
		return false;
	*key = key_of(sample->tid, pd_word(chain, chain->count - 1));
	return true;
}

bool pd_deferred_keep(struct pd_deferred_chains *chains, const struct pd_perf_event *event,
		      const struct pd_perf_record *record)
{
	struct pd_perf_deferred deferred;
	struct pd_words *copy;

	if (!pd_perf_parse_deferred(record, &deferred))
		return false;
	copy = pd_alloc(1, sizeof(*copy) + 8 * deferred.chain.count);
	*copy = deferred.chain;
	copy->bytes = memcpy(copy + 1, deferred.chain.bytes, 8 * deferred.chain.count);
	free(pd_map_put(&chains->by_key,
			key_of(pd_perf_record_origin(event, record).tid, deferred.cookie), copy));
	return true;
}

void pd_deferred_forget(struct pd_deferred_chains *chains, const struct pd_perf_event *event,
			const struct pd_perf_record *record)
{
	struct pd_perf_deferred deferred;

	if (pd_perf_parse_deferred(record, &deferred))
		free(pd_map_remove(&chains->by_key, key_of(pd_perf_record_origin(event, record).tid,
							   deferred.cookie)));
}

const struct pd_words *pd_deferred_find(const struct pd_deferred_chains *chains, uint64_t key)
{
	return pd_map_get(&chains->by_key, key);
}

void pd_deferred_release(struct pd_deferred_chains *chains)
{
	pd_map_release(&chains->by_key, free);
}
