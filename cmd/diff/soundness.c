#include "cmd/diff/soundness.h"

/* Shares of a run. */
#define MANY_LOST 0.02
#define MANY_UNNAMED 0.05

static bool has_name(const struct row *row)
{
	return pd_frame_has_name(&(struct pd_frame){ .function = row->name });
}

static double on_side(const struct change *change, enum side side)
{
	return side == BEFORE ? change->before : change->after;
}

static bool stands_out(double share, double other_share)
{
	return share >= MANY_UNNAMED && share > 4 * other_share;
}

/* Unnamed code that merely grew does not make named functions vanish, so both must be seen. */
static bool lacks_names(const struct comparison *comparison, const struct run *run)
{
	struct pd_tally tally = runs_tally(comparison->runs, run);
	double whole = on_side(&comparison->whole.total, !run->side), vanished = 0;
	bool has_stand_in = false;

	for (size_t i = 0; i < comparison->rows.count; i++) {
		const struct row *row = &comparison->rows.items[i];
		struct pd_tally_row own = pd_tally_get(&tally, row->function);
		double total = on_side(&row->total, !run->side) / whole;

		if (has_name(row))
			vanished += own.total ? 0 : total;
		else if (!row_is_mark(row))
			has_stand_in |=
				stands_out((double)own.total / (double)tally.weight, total) ||
				stands_out((double)own.self / (double)tally.weight,
					   on_side(&row->self, !run->side) / whole);
	}
	free(tally.rows.items);
	return has_stand_in && vanished >= MANY_UNNAMED;
}

static const char *fault_of(const struct comparison *comparison, const struct run *run)
{
	const struct pd_losses *losses = &run->losses;
	double many = MANY_LOST * (double)losses->kept;

	if (losses->unfinished)
		return "was cut short";
	if (losses->damaged)
		return "could not be read whole";
	if ((double)losses->counts[PD_LOST_SAMPLES] > many)
		return "lost over 2% of its samples";
	if ((double)losses->counts[PD_THROTTLED] > many)
		return "was throttled too often";
	return lacks_names(comparison, run) ? "lacks names that the other side has" : NULL;
}

const struct run *find_unsound_run(const struct comparison *comparison, const char **why)
{
	const struct runs *runs = comparison->runs;

	for (size_t i = 0; i < runs->all.count; i++)
		if ((*why = fault_of(comparison, &runs->all.items[i])))
			return &runs->all.items[i];
	return NULL;
}
