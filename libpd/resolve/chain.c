#include "resolve/chain.h"

static void add_mark(pd_chain *chain, unsigned number)
{
	pd_vec_push(chain, PERF_CONTEXT_HV);
	while (number--)
		pd_vec_push(chain, PERF_CONTEXT_USER);
}

void pd_chain_of_stack(pd_chain *chain, const struct pd_resolved *sample, size_t max_words)
{
	enum pd_cut cut = sample->cut;

	chain->count = 0;
	for (size_t i = 0; i < sample->depth; i++) {
		if (i == sample->kernel_depth)
			pd_vec_push(chain, PERF_CONTEXT_USER);
		else if (i == 0)
			pd_vec_push(chain, PERF_CONTEXT_KERNEL);
		if (pd_is_language_frame(&sample->frames[i]))
			continue;
		if (sample->frames[i].image == &pd_gap_image) {
			add_mark(chain, 1);
			continue;
		}
		pd_vec_push(chain, sample->frames[i].address);
		if (i + 1 < sample->depth && chain->count + 2 * PD_CUT_COUNT > max_words) {
			cut = PD_CUT_CHAIN_LIMIT;
			break;
		}
	}
	if (cut)
		add_mark(chain, cut);
}

enum pd_cut pd_chain_take_cut(struct pd_words *words)
{
	size_t left = words->count, number;

	while (left && pd_word(words, left - 1) == PERF_CONTEXT_USER)
		left--;
	number = words->count - left;
	if (!left || number >= PD_CUT_COUNT || pd_word(words, left - 1) != PERF_CONTEXT_HV)
		return PD_CUT_NONE;
	words->count = left - 1;
	return (enum pd_cut)number;
}
