#include "cmd/stat/results.h"

#include <math.h>

#include "event/describe.h"

bool is_clock(const struct pd_event *event)
{
	return !strcmp(pd_event_unit(&event->attr), "nanoseconds");
}

void series_add(struct series *series, long double value)
{
	long double step = value - series->mean;

	series->runs++;
	series->mean += step / series->runs;
	series->squares += step * (value - series->mean);
}

double series_error(const struct series *series)
{
	double runs = (double)series->runs;

	return runs < 2 ? 0 : sqrt((double)series->squares / (runs - 1) / runs);
}

double series_spread(const struct series *series)
{
	return series->mean ? 100 * series_error(series) / (double)series->mean : 0;
}

/* Every row's counters are next to each other in this order. */
static int compare_counters(const void *left, const void *right)
{
	const struct counter *a = left, *b = right;

	return a->event != b->event ? (a->event > b->event) - (a->event < b->event)
				    : a->cpu - b->cpu;
}

static bool are_twins(const struct pd_event *a, const struct pd_event *b)
{
	const char *own = strchr(a->name, '/'), *other = strchr(b->name, '/');

	return b->pmu && a->pmu != b->pmu && own && other && !strcmp(own, other);
}

/* What a task's counts are multiplied by on a hybrid CPU. A counter there also stops while the task
 * is on the other kind of core, when there is nothing to estimate. Only if its twin was stopped too
 * was it multiplexed. */
static long double hybrid_scale(const struct counters *counters, size_t index)
{
	const struct pd_event *events = counters->events->all.items;
	long double enabled = 0, running = 0;
	bool has_twin = false;

	for (size_t i = 0; i < counters->all.count; i++) {
		const struct counter *counter = &counters->all.items[i];
		bool twin = are_twins(&events[index], &events[counter->event]);

		if (counter->event == index)
			enabled += counter->growth.enabled;
		if (counter->event == index || twin)
			running += counter->growth.running;
		has_twin |= twin;
	}
	return has_twin && running && running < enabled ? enabled / running : 1;
}

static void add_to_row(struct row *row, const struct counters *counters,
		       const struct counter *first, size_t count)
{
	bool hybrid = count && first->cpu < 0 && row->event->pmu;
	long double raw = 0, enabled = 0, running = 0, scaled = 0, unseen = 0;

	for (const struct counter *counter = first; counter < first + count; counter++) {
		const struct reading *growth = &counter->growth;

		raw += growth->count;
		enabled += growth->enabled;
		running += growth->running;
		if (growth->running)
			scaled += growth->count * ((long double)growth->enabled / growth->running);
		else
			unseen += growth->enabled;
	}
	row->supported |= count > 0;
	series_add(&row->enabled, enabled);
	series_add(&row->running, running);
	if (hybrid && running)
		series_add(&row->count, raw * hybrid_scale(counters, first->event));
	else if (running)
		series_add(&row->count, scaled * (enabled / (enabled - unseen)));
	else if (count && !enabled && !row->event->attr.pinned)
		series_add(&row->count, 0); /* the task slept throughout */
}

void results_add(struct results *results, const struct counters *counters, double elapsed)
{
	size_t total = counters->all.count, next = 0, rows = 0;
	struct counter *sorted = pd_alloc(total + 1, sizeof(*sorted));

	for (size_t i = 0; i < total; i++)
		sorted[i] = counters->all.items[i];
	qsort(sorted, total, sizeof(*sorted), compare_counters);
	results->clocks.count = 0;
	for (size_t event = 0; event < counters->events->all.count; event++) {
		do {
			struct row *row = pd_vec_at(&results->rows, rows++);
			size_t first = next;

			while (next < total && sorted[next].event == event &&
			       (!results->per_cpu || sorted[next].cpu == sorted[first].cpu))
				next++;
			row->event = &counters->events->all.items[event];
			row->cpu = results->per_cpu && next > first ? sorted[first].cpu : -1;
			add_to_row(row, counters, sorted + first, next - first);
			if (is_clock(row->event))
				pd_vec_push(&results->clocks, rows - 1);
		} while (next < total && sorted[next].event == event);
	}
	series_add(&results->elapsed, elapsed);
	free(sorted);
}

void results_clear(struct results *results)
{
	free(results->rows.items);
	free(results->clocks.items);
	*results = (struct results){ .per_cpu = results->per_cpu };
}

double row_running_percent(const struct row *row)
{
	return row->enabled.mean ? (double)(100 * row->running.mean / row->enabled.mean) : 100;
}
