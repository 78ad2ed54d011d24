#include "cmd/diff/highlights.h"

#include <math.h>

enum {
	/* Where the noise of one run a side is only guessed at, so this many changes are always
	 * listed. */
	LEAST_OF_ONE_RUN = 5,
	/* Each costs a pass over all stacks, so later rows hide no others. */
	MAX_COVERING = 50
};

/* The stacks that the listed rows account for, and by function the change that lies in those. */
struct cover {
	bool *has_entry;
	double *change;
	uint32_t *last_entry;
};

static void cover_stacks_of(struct cover *cover, const struct runs *runs, uint32_t function)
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

static bool is_news(const struct row *row, const struct cover *cover)
{
	double change = row->total.absolute, rest = change - cover->change[row->function];

	return rest / change > 0.5 || row->self.absolute / change >= 0.5;
}

static bool is_beyond_noise(const struct comparison *comparison, const struct row *row)
{
	if (!row->tested)
		return false;
	if (row->verdict == VERDICT_MOVED || comparison->repeated)
		return row->verdict != VERDICT_SAME && row->verdict != VERDICT_INCONCLUSIVE;
	return fabs(row->total.absolute) > row->counting_noise;
}

static int compare_blame(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left,
			 *b = *(const struct row *const *)right;

	return a == b ? 0 : row_is_likelier_cause(a, b) ? -1 : 1;
}

struct highlights find_highlights(const struct comparison *comparison, const struct gate *gate,
				  size_t limit)
{
	const struct runs *runs = comparison->runs;
	size_t functions = comparison->measures.function_count;
	struct cover cover = { pd_alloc(runs->profile.entries.count, sizeof(bool)),
			       pd_alloc(functions, sizeof(double)),
			       pd_alloc(functions, sizeof(uint32_t)) };
	const struct row *first = gate ? gate->culprit ?: gate->suspect : NULL;
	struct highlights ranked = { 0 }, shown = { 0 };

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];

		if (row != first && row->total.absolute && (row->tested || !comparison->repeated) &&
		    !row_is_mark(row))
			pd_vec_push(&ranked, row);
	}
	if (ranked.count)
		qsort(ranked.items, ranked.count, sizeof(*ranked.items), compare_blame);
	for (size_t i = 0; i < ranked.count + !!first && shown.count < limit; i++) {
		const struct row *row = first && !i ? first : ranked.items[i - !!first];
		bool is_wanted = is_beyond_noise(comparison, row) ||
				 (!comparison->repeated && !comparison->knows_samples &&
				  shown.count < LEAST_OF_ONE_RUN);

		if (row != first && !(is_wanted && is_news(row, &cover)))
			continue;
		if (shown.count < MAX_COVERING)
			cover_stacks_of(&cover, runs, row->function);
		pd_vec_push(&shown, row);
	}
	free(ranked.items);
	free(cover.has_entry);
	free(cover.change);
	free(cover.last_entry);
	return shown;
}
