#include "cmd/diff/measures.h"

#include "profile/tally.h"

static pd_weight common_divisor(pd_weight a, pd_weight b)
{
	while (b) {
		pd_weight rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static void add_value(struct measure *measure, const struct run *run, struct pd_tally_row row,
		      double divisor, struct pd_strings *classes)
{
	uint64_t link[] = { measure->class, (uint64_t)row.total, (uint64_t)(row.total >> 64) };

	series_add(&measure->total[run->side], (double)row.total / divisor);
	series_add(&measure->self[run->side], (double)row.self / divisor);
	measure->class = pd_strings_add(classes, PD_BYTES(link));
}

static void add_run(struct measures *measures, const struct runs *runs, const struct run *run)
{
	struct pd_tally tally = { 0 };
	struct pd_strings classes = { 0 };
	double divisor;

	for (size_t i = run->first; i < run->end; i++) {
		pd_weight weight = runs->profile.entries.items[i].weight;

		pd_tally_add(&tally, pd_entry_stack(&runs->profile, i),
			     runs->names.function_by_frame.items, weight, 1);
		measures->grain = common_divisor(weight, measures->grain);
	}
	divisor = runs->normalize ? (double)tally.weight / 100 : (double)PD_WEIGHT_ONE;
	for (uint32_t id = 0; id < measures->function_count; id++)
		add_value(&measures->functions[id], run, pd_tally_get(&tally, id), divisor,
			  &classes);
	add_value(&measures->whole, run, (struct pd_tally_row){ .total = tally.weight }, divisor,
		  &classes);
	pd_strings_release(&classes);
	free(tally.rows.items);
}

struct measures measures_take(const struct runs *runs)
{
	struct measures measures = { .function_count = runs->names.shown.count };

	measures.functions = pd_alloc(measures.function_count, sizeof(*measures.functions));
	for (size_t i = 0; i < runs->all.count; i++)
		add_run(&measures, runs, &runs->all.items[i]);
	return measures;
}
