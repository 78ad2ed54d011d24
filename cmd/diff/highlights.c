#include "cmd/diff/highlights.h"

#include <math.h>

#include "cmd/diff/cover.h"

enum {
	/* Where the noise of one run a side is only guessed at, so this many changes are always
	 * listed. */
	LEAST_OF_ONE_RUN = 5,
	/* Each costs a pass over all stacks, so later rows hide no others. */
	MAX_COVERING = 50
};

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
	struct cover cover = cover_make(runs);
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
			cover_add(&cover, runs, row->function);
		pd_vec_push(&shown, row);
	}
	free(ranked.items);
	cover_release(&cover);
	return shown;
}
