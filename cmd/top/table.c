#include "cmd/top/table.h"

#include <inttypes.h>

#include "term/grid.h"
#include "text/escape.h"

/* A row of the live view goes once its share would be printed as 0.00%. */
#define FADED_PERCENT 0.005

enum measure {
	SELF,
	TOTAL,
	WEIGHT,
	SAMPLES,
	TOTAL_WEIGHT,
	TOTAL_SAMPLES,
	MEASURES
};

struct table {
	const struct top *top;
	bool recent;
	struct pd_grid grid;
	PD_VEC(uint32_t) order;
	struct pd_buf text;
};

static const struct pd_tally *tally_of(const struct table *table, size_t event)
{
	const struct top_event *sums = &table->top->events.items[event];

	return table->recent ? &sums->recent : &sums->all;
}

static const struct pd_text_event *described(const struct top *top, size_t event)
{
	return &top->profile.totals.events.all.items[top->events.items[event].id];
}

static int compare_weights(const struct table *table, uint32_t first, uint32_t second, bool totals)
{
	for (size_t event = 0; event < table->top->events.count; event++) {
		struct pd_tally_row a = pd_tally_get(tally_of(table, event), first);
		struct pd_tally_row b = pd_tally_get(tally_of(table, event), second);

		if (totals ? a.total != b.total : a.self != b.self)
			return (totals ? a.total < b.total : a.self < b.self) ? 1 : -1;
	}
	return 0;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct table *table = context;
	const struct top *top = table->top;
	uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
	int order = compare_weights(table, first, second, top->sort_by_total)
			    ?: compare_weights(table, first, second, !top->sort_by_total);

	for (size_t key = 0; !order && key < top->rows.keys.count; key++)
		order = pd_str_compare(rows_value(&top->rows, first, key),
				       rows_value(&top->rows, second, key));
	return order;
}

static bool has_faded(const struct table *table, uint32_t row)
{
	for (size_t event = 0; event < table->top->events.count; event++) {
		const struct pd_tally *tally = tally_of(table, event);

		if (pd_weight_percent(pd_tally_get(tally, row).total, tally->weight) >=
		    FADED_PERCENT)
			return false;
	}
	return true;
}

static void sort_rows(struct table *table)
{
	for (uint32_t row = 0; row < rows_count(&table->top->rows); row++)
		if (!table->recent || !has_faded(table, row))
			pd_vec_push(&table->order, row);
	if (table->order.count)
		qsort_r(table->order.items, table->order.count, sizeof(uint32_t), compare_rows,
			table);
}

static bool is_known(const struct top *top, size_t event, enum measure measure)
{
	if ((measure == SAMPLES || measure == TOTAL_SAMPLES) && described(top, event)->folded)
		return false;
	return !top->leaf_only || !rows_have_frame_keys(&top->rows) ||
	       (measure != TOTAL && measure < TOTAL_WEIGHT);
}

/* Scripts always get the same columns; people get those that say something. */
static bool shows_measure(const struct table *table, size_t event, enum measure measure)
{
	if (table->grid.tsv)
		return true;
	if (measure == TOTAL && !rows_have_frame_keys(&table->top->rows))
		return false;
	return measure <= (table->recent ? TOTAL : SAMPLES) && is_known(table->top, event, measure);
}

static bool shows_key(const struct table *table, size_t position)
{
	const struct top *top = table->top;

	return table->grid.tsv || !top->default_keys || top->rows.keys.items[position].seen;
}

static void add_event_columns(struct table *table, size_t event)
{
	static const char *const titles[MEASURES] = { "self",	 "total",	 "weight",
						      "samples", "total_weight", "total_samples" };
	const char *name = described(table->top, event)->name;
	bool several = table->top->events.count > 1;
	size_t columns = 0;

	for (enum measure measure = SELF; measure < MEASURES; measure++) {
		if (!shows_measure(table, event, measure))
			continue;
		table->text.len = 0;
		pd_buf_add_text(&table->text, titles[measure]);
		if (several && table->grid.tsv)
			pd_buf_printf(&table->text, ":%s", name);
		pd_grid_column(&table->grid, pd_buf_cstr(&table->text), PD_RIGHT);
		columns++;
	}
	if (several)
		pd_grid_group(&table->grid, pd_str(name), columns);
}

static void add_event_cells(struct table *table, size_t event, uint32_t row)
{
	const struct pd_tally *tally = tally_of(table, event);
	struct pd_tally_row sums = pd_tally_get(tally, row);
	struct pd_grid *grid = &table->grid;

	for (enum measure measure = SELF; measure < MEASURES; measure++) {
		pd_weight weight = measure == SELF || measure == WEIGHT ? sums.self : sums.total;

		if (!shows_measure(table, event, measure))
			continue;
		if (!is_known(table->top, event, measure))
			pd_grid_text(grid, PD_STR("-"));
		else if (measure == SELF || measure == TOTAL)
			pd_grid_percent(grid, pd_weight_percent(weight, tally->weight));
		else if (measure == WEIGHT || measure == TOTAL_WEIGHT)
			pd_grid_weight(grid, weight);
		else
			pd_grid_printf(grid, "%" PRIu64,
				       measure == SAMPLES ? sums.self_samples : sums.total_samples);
	}
}

static void add_row(struct table *table, uint32_t row)
{
	const struct top *top = table->top;

	for (size_t event = 0; event < top->events.count; event++)
		add_event_cells(table, event, row);
	for (size_t key = 0; key < top->rows.keys.count; key++) {
		if (!shows_key(table, key))
			continue;
		table->text.len = 0;
		pd_unescape(&table->text, rows_value(&top->rows, row, key));
		pd_grid_text(&table->grid, pd_buf_str(&table->text));
	}
}

static void add_summaries(const struct top *top, struct pd_buf *out)
{
	for (size_t i = 0; i < top->events.count; i++) {
		const struct top_event *event = &top->events.items[i];
		struct pd_text_event summary = *described(top, i);

		summary.weight = event->weight;
		summary.unit = event->by_field ? NULL : summary.unit;
		pd_add_summary(out, &summary);
		if (event->by_field)
			pd_buf_printf(out, " (%s)", top->weight_field);
		pd_buf_add_char(out, '\n');
	}
	pd_add_losses(out, "", &top->profile.totals.losses, "\n");
	pd_buf_add_char(out, '\n');
}

/* Returns how many rows were left out. */
static size_t format(struct table *table, size_t max_rows, struct pd_buf *out)
{
	const struct top *top = table->top;
	size_t shown;

	sort_rows(table);
	shown = PD_MIN(max_rows, table->order.count);
	for (size_t event = 0; event < top->events.count; event++)
		add_event_columns(table, event);
	for (size_t key = 0; key < top->rows.keys.count; key++)
		if (shows_key(table, key))
			pd_grid_column(&table->grid, top->rows.keys.items[key].name, PD_LEFT);
	for (size_t i = 0; i < shown; i++)
		add_row(table, table->order.items[i]);
	if (!table->grid.tsv)
		add_summaries(top, out);
	pd_grid_format(&table->grid, out);

	pd_grid_release(&table->grid);
	pd_buf_release(&table->text);
	free(table->order.items);
	return table->order.count - shown;
}

void table_format(const struct top *top, struct pd_buf *out)
{
	struct table table = { .top = top, .grid.tsv = top->tsv };
	size_t left_out = format(&table, top->max_rows, out);

	if (left_out && top->cut_for_terminal)
		pd_buf_printf(out, "... and %zu more; -n 0 prints every row\n", left_out);
}

size_t table_format_recent(const struct top *top, size_t max_rows, struct pd_buf *out)
{
	struct table table = { .top = top, .recent = true };

	format(&table, max_rows, out);
	return top->events.count + 1 + (top->events.count > 1) +
	       !!*pd_losses_note(&top->profile.totals.losses).text;
}
