#include "cmd/top/table.h"

#include "base/display.h"
#include "cli/output.h"
#include "term/grid.h"
#include "text/escape.h"

/* A row of the live view goes once its share would be printed as 0.00%. */
#define FADED_PERCENT 0.005

enum {
	BLOCK_ROWS = 1 << 16 /* so many are aligned and written at a time */
};

enum measure {
	SELF,
	TOTAL,
	WEIGHT,
	SAMPLES,
	TOTAL_WEIGHT,
	TOTAL_SAMPLES,
	MEASURES
};

static const char *const titles[MEASURES] = { "self",	 "total",	 "weight",
					      "samples", "total_weight", "total_samples" };

struct table {
	const struct top *top;
	bool recent;
	struct pd_grid grid;
	struct order order;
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
	for (uint32_t row = 0; row < pd_rows_count(&table->top->rows); row++)
		if (!table->recent || !has_faded(table, row))
			pd_vec_push(&table->order, row);
	order_sort(&table->order, table->top, table->recent);
}

static bool is_known(const struct top *top, size_t event, enum measure measure)
{
	if ((measure == SAMPLES || measure == TOTAL_SAMPLES) && described(top, event)->folded)
		return false;
	return !top->leaf_only || !pd_rows_have_frame_keys(&top->rows) ||
	       (measure != TOTAL && measure < TOTAL_WEIGHT);
}

/* Scripts always get the same columns; people get those that say something. */
static bool shows_measure(const struct table *table, size_t event, enum measure measure)
{
	if (table->grid.tsv)
		return true;
	if (measure == TOTAL && !pd_rows_have_frame_keys(&table->top->rows))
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
			pd_grid_weight(grid, weight, described(table->top, event)->unit);
		else
			pd_grid_count(grid,
				      measure == SAMPLES ? sums.self_samples : sums.total_samples);
	}
}

static void add_key_columns(struct table *table)
{
	const struct pd_rows *rows = &table->top->rows;

	for (size_t at = 0; at < rows->keys.count; at++)
		if (shows_key(table, at))
			pd_grid_column(&table->grid,
				       pd_rows_title(rows, at, titles, MEASURES, &table->text),
				       PD_LEFT);
}

static void add_key_cells(struct table *table, uint32_t row)
{
	for (size_t key = 0; key < table->top->rows.keys.count; key++) {
		if (!shows_key(table, key))
			continue;
		table->text.len = 0;
		pd_unescape(&table->text, pd_rows_value(&table->top->rows, row, key));
		pd_grid_text(&table->grid, pd_buf_str(&table->text));
	}
}

static void add_summaries(const struct top *top, struct pd_buf *out)
{
	for (size_t event = 0; event < top->events.count; event++) {
		pd_add_summary(out, described(top, event));
		pd_buf_add_char(out, '\n');
	}
	pd_add_losses(out, "", &top->profile.totals.losses, "\n");
	pd_buf_add_char(out, '\n');
}

static void finish(struct table *table, struct pd_buf *out)
{
	pd_grid_format(&table->grid, out);
	pd_grid_release(&table->grid);
	pd_buf_release(&table->text);
}

static void format(struct table *table, size_t max_rows, struct pd_buf *out)
{
	const struct top *top = table->top;

	sort_rows(table);
	table->order.count = PD_MIN(max_rows, table->order.count);
	if (!table->grid.tsv)
		add_summaries(top, out);
	for (size_t event = 0; event < top->events.count; event++)
		add_event_columns(table, event);
	add_key_columns(table);
	for (size_t i = 0; i < table->order.count; i++) {
		if (i && i % BLOCK_ROWS == 0) {
			pd_grid_format(&table->grid, out);
			pd_flush(out);
		}
		for (size_t event = 0; event < top->events.count; event++)
			add_event_cells(table, event, table->order.items[i]);
		add_key_cells(table, table->order.items[i]);
	}
	finish(table, out);
}

void table_print(const struct top *top)
{
	struct table table = { .top = top, .grid.tsv = top->tsv };
	struct pd_buf out = { 0 };
	size_t left_out;

	format(&table, top->max_rows, &out);
	left_out = pd_rows_count(&top->rows) + top->rows.unmade - table.order.count;
	if (left_out && top->cut_for_terminal)
		pd_buf_printf(&out, "... and %zu more; -n 0 prints every row\n", left_out);
	pd_flush(&out);
	pd_buf_release(&out);
	free(table.order.items);
}

size_t table_format_recent(const struct top *top, size_t max_rows, struct order *shown,
			   struct pd_buf *out)
{
	struct table table = { .top = top, .recent = true };

	format(&table, max_rows, out);
	*shown = table.order;
	return top->events.count + 1 + (top->events.count > 1) +
	       !!*pd_losses_note(&top->profile.totals.losses).text;
}

size_t table_format_callers(const struct top *top, uint32_t row, size_t max_rows,
			    struct order *shown, struct pd_buf *out)
{
	struct table table = { .top = top, .recent = true };
	const struct pd_tally *tally = tally_of(&table, 0);
	pd_weight total = pd_tally_get(tally, row).total;
	struct calls calls = callers_of(&top->callers, row);

	pd_buf_add_text(out, "Callers of");
	for (size_t key = 0; key < top->rows.keys.count; key++) {
		table.text.len = 0;
		pd_buf_add_char(&table.text, ' ');
		pd_unescape(&table.text, pd_rows_value(&top->rows, row, key));
		if (shows_key(&table, key))
			pd_add_printable(out, pd_buf_str(&table.text));
	}
	pd_buf_printf(out, ", which has %.2f%% in total\n\n",
		      pd_weight_percent(total, tally->weight));
	pd_grid_column(&table.grid, "of it", PD_RIGHT);
	pd_grid_column(&table.grid, "of all", PD_RIGHT);
	add_key_columns(&table);
	for (size_t i = 0; i < PD_MIN(calls.count, max_rows); i++) {
		pd_grid_percent(&table.grid, pd_weight_percent(calls.items[i].weight, total));
		pd_grid_percent(&table.grid,
				pd_weight_percent(calls.items[i].weight, tally->weight));
		add_key_cells(&table, calls.items[i].caller);
		pd_vec_push(shown, calls.items[i].caller);
	}
	finish(&table, out);
	free(calls.items);
	return 2;
}
