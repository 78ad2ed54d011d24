#include "cmd/diff/measures.h"

#include <math.h>

static pd_weight common_divisor(pd_weight a, pd_weight b)
{
	while (b) {
		pd_weight rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* Of the runs at one position. The side that has no more has NAN. */
static void add_totals(struct measure *measure, const double values[SIDES])
{
	measure->products += series_product(measure->total, values[BEFORE], values[AFTER]);
	for (enum side side = BEFORE; side < SIDES; side++)
		if (!isnan(values[side]))
			series_add(&measure->total[side], values[side]);
}

static void add_weights(struct measure *measure, const struct pd_tally_row rows[SIDES],
			const double divisors[SIDES], struct pd_strings *classes)
{
	pd_weight link[] = { measure->class, rows[BEFORE].total, rows[AFTER].total };
	double totals[SIDES];

	for (enum side side = BEFORE; side < SIDES; side++) {
		totals[side] = (double)rows[side].total / divisors[side];
		if (!isnan(divisors[side]))
			series_add(&measure->self[side], (double)rows[side].self / divisors[side]);
	}
	add_totals(measure, totals);
	measure->class = pd_strings_add(classes, PD_BYTES(link));
}

static void add_runs_at(struct measures *measures, const struct runs *runs, size_t at)
{
	double divisors[SIDES] = { NAN, NAN }, elapsed[SIDES] = { NAN, NAN },
	       blocked[SIDES] = { NAN, NAN };
	struct pd_tally tallies[SIDES] = { 0 };
	struct pd_strings classes = { 0 };

	for (enum side side = BEFORE; side < SIDES; side++) {
		const struct run *run = runs_at(runs, side, at);

		if (!run)
			continue;
		tallies[side] = runs_tally(runs, run);
		divisors[side] = runs_divisor(runs, run);
		elapsed[side] = run->elapsed;
		blocked[side] = run->blocked;
	}
	for (uint32_t id = 0; id < measures->function_count; id++)
		add_weights(&measures->functions[id],
			    (struct pd_tally_row[]){ pd_tally_get(&tallies[BEFORE], id),
						     pd_tally_get(&tallies[AFTER], id) },
			    divisors, &classes);
	add_weights(&measures->whole,
		    (struct pd_tally_row[]){ { .total = tallies[BEFORE].weight },
					     { .total = tallies[AFTER].weight } },
		    divisors, &classes);
	add_totals(&measures->elapsed, elapsed);
	add_totals(&measures->blocked, blocked);
	pd_strings_release(&classes);
	free(tallies[BEFORE].rows.items);
	free(tallies[AFTER].rows.items);
}

struct measures measures_take(const struct runs *runs)
{
	struct measures measures = { .function_count = runs->names.shown.count };

	measures.functions = pd_alloc(measures.function_count, sizeof(*measures.functions));
	for (size_t at = 0; at < PD_MAX(runs->count[BEFORE], runs->count[AFTER]); at++)
		add_runs_at(&measures, runs, at);
	for (size_t i = 0; i < runs->all.count; i++) {
		if (runs->all.items[i].elapsed < 0)
			measures.elapsed = (struct measure){ 0 };
		if (runs->all.items[i].blocked < 0)
			measures.blocked = (struct measure){ 0 };
	}
	for (size_t i = 0; i < runs->profile.entries.count; i++)
		measures.grain =
			common_divisor(runs->profile.entries.items[i].weight, measures.grain);
	return measures;
}
