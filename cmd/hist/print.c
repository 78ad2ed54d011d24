#include <math.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/hist/hist.h"
#include "term/grid.h"
#include "text/escape.h"

enum {
	BAR_WIDTH = 40,
	DRAWN_GROUPS = 5
};

static const char *const statistics[] = { "count", "mean", "median", "p90", "p99", "max", "total" };
static const char *const bin_titles[] = { "from", "below", "count", "share" };

struct printer {
	const struct hist *hist;
	const char *unit;
	struct pd_buf out, text;
};

static void add_columns(struct printer *printer, struct pd_grid *grid, const char *const *titles,
			size_t count, bool with_keys)
{
	const struct pd_rows *rows = &printer->hist->rows;

	for (size_t i = 0; i < count; i++)
		pd_grid_column(grid, titles[i], PD_RIGHT);
	for (size_t i = 0; with_keys && i < rows->keys.count; i++)
		pd_grid_column(grid, pd_rows_title(rows, i, titles, count, &printer->text),
			       PD_LEFT);
}

static struct pd_str key_value(struct printer *printer, const struct group *group, size_t key)
{
	printer->text.len = 0;
	pd_unescape(&printer->text, pd_rows_value(&printer->hist->rows, group->row, key));
	return pd_buf_str(&printer->text);
}

static void add_keys(struct printer *printer, struct pd_grid *grid, const struct group *group)
{
	for (size_t i = 0; i < printer->hist->rows.keys.count; i++)
		pd_grid_text(grid, key_value(printer, group, i));
}

static void add_statistics(struct printer *printer, struct pd_grid *grid, const struct group *group)
{
	static const unsigned percents[] = { 50, 90, 99, 100 };
	const struct pd_distribution *values = &group->values;

	pd_grid_count(grid, values->count);
	pd_grid_weight(grid, values->sum / values->count, printer->unit);
	for (size_t i = 0; i < PD_COUNT(percents); i++)
		pd_grid_weight(grid, pd_percentile(values, percents[i]), printer->unit);
	pd_grid_weight(grid, values->sum, printer->unit);
	add_keys(printer, grid, group);
}

static uint64_t count_bin(const struct pd_distribution *values, unsigned bin)
{
	pd_weight start = pd_bin_start(bin), end = pd_bin_start(bin + 1);
	uint64_t count = 0;

	for (size_t i = 0; i < values->buckets.count; i++)
		if (values->buckets.items[i].greatest >= start &&
		    values->buckets.items[i].greatest < end)
			count += values->buckets.items[i].count;
	return count;
}

/* Zero has a bin of its own, which reaches to that of the least other value. */
static unsigned next_bin(const struct pd_distribution *values, unsigned bin)
{
	if (bin)
		return bin + 1;
	return pd_bin_of(values->buckets.count > 1 ? values->buckets.items[1].greatest
						   : PD_WEIGHT_ONE);
}

static void add_bins(struct printer *printer, struct pd_grid *grid, const struct group *group)
{
	static const char bar[BAR_WIDTH + 1] = "########################################";
	const struct pd_distribution *values = &group->values;
	unsigned first = pd_bin_of(values->buckets.items[0].greatest);
	unsigned last = pd_bin_of(pd_percentile(values, 100));
	double tallest = 1;

	for (unsigned bin = first; bin <= last; bin++)
		tallest = fmax(tallest, (double)count_bin(values, bin));
	for (unsigned bin = first; bin <= last; bin = next_bin(values, bin)) {
		uint64_t count = count_bin(values, bin);

		pd_grid_weight(grid, pd_bin_start(bin), printer->unit);
		pd_grid_weight(grid, pd_bin_start(next_bin(values, bin)), printer->unit);
		pd_grid_count(grid, count);
		pd_grid_percent(grid, 100 * (double)count / (double)values->count);
		if (grid->tsv)
			add_keys(printer, grid, group);
		else
			pd_grid_text(grid,
				     (struct pd_str){ bar, (size_t)ceil((double)count / tallest *
									BAR_WIDTH) });
	}
}

static void print_grid(struct printer *printer, struct pd_grid *grid)
{
	pd_grid_format(grid, &printer->out);
	pd_grid_release(grid);
}

static void draw(struct printer *printer, const struct group *group)
{
	size_t keys = printer->hist->rows.keys.count;
	struct pd_grid grid = { 0 };

	pd_buf_add_char(&printer->out, '\n');
	for (size_t i = 0; i < keys; i++) {
		pd_add_printable(&printer->out, key_value(printer, group, i));
		pd_buf_add_text(&printer->out, i + 1 < keys ? "  " : "\n");
	}
	add_columns(printer, &grid, bin_titles, PD_COUNT(bin_titles), false);
	pd_grid_column(&grid, "", PD_LEFT);
	add_bins(printer, &grid, group);
	print_grid(printer, &grid);
}

void print_hist(const struct hist *hist, const struct pd_text_event *event)
{
	struct printer printer = { hist, .unit = hist->field ?: event->unit };
	size_t shown = PD_MIN(hist->groups.count, hist->max_rows);
	bool only_bins = hist->tsv && hist->bins;
	struct pd_grid grid = { .tsv = hist->tsv };

	if (!hist->tsv) {
		pd_add_summary(&printer.out, event);
		if (hist->field) {
			pd_buf_add_text(&printer.out, "; the values of ");
			pd_add_printable(&printer.out, pd_str(hist->field));
		}
		pd_add_losses(&printer.out, "\n", &hist->profile.totals.losses, "");
		pd_buf_add_text(&printer.out, "\n\n");
	}
	add_columns(&printer, &grid, only_bins ? bin_titles : statistics,
		    only_bins ? PD_COUNT(bin_titles) : PD_COUNT(statistics), true);
	for (size_t i = 0; i < shown; i++)
		(only_bins ? add_bins : add_statistics)(&printer, &grid, &hist->groups.items[i]);
	print_grid(&printer, &grid);
	if (!hist->tsv && shown < hist->groups.count)
		pd_buf_printf(&printer.out, "(%zu more; -n 0 prints all)\n",
			      hist->groups.count - shown);
	for (size_t i = 0; !hist->tsv && i < shown && (hist->bins || i < DRAWN_GROUPS); i++)
		draw(&printer, &hist->groups.items[i]);
	pd_flush(&printer.out);
	pd_buf_release(&printer.out);
	pd_buf_release(&printer.text);
}
