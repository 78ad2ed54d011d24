#include "term/grid.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/display.h"
#include "term/width.h"

enum {
	GAP = 2,
	/* A longer cell pushes the rest of its own row aside, and pads no other. */
	MAX_COLUMN_WIDTH = 60
};

static struct pd_str cell_text(const struct pd_grid *grid, size_t cell)
{
	size_t start = cell ? grid->cell_ends.items[cell - 1] : 0;

	return (struct pd_str){ pd_buf_str(&grid->text).ptr + start,
				grid->cell_ends.items[cell] - start };
}

static void end_cell(struct pd_grid *grid)
{
	size_t cell = grid->cell_ends.count, width;
	struct pd_grid_column *column = &grid->columns.items[cell % grid->columns.count];

	pd_vec_push(&grid->cell_ends, grid->text.len);
	width = grid->tsv ? 0 : pd_width(cell_text(grid, cell));
	if (width <= MAX_COLUMN_WIDTH)
		column->width = PD_MAX(column->width, width);
}

void pd_grid_column(struct pd_grid *grid, const char *title, enum pd_align align)
{
	pd_vec_push(&grid->columns, (struct pd_grid_column){ .align = align });
	pd_grid_text(grid, pd_str(title));
}

void pd_grid_group(struct pd_grid *grid, struct pd_str title, size_t columns)
{
	struct pd_grid_column *first = &grid->columns.items[grid->columns.count - columns];
	struct pd_buf printable = { 0 };

	pd_add_printable(&printable, title);
	first->group = pd_buf_cstr(&printable);
	first->group_columns = columns;
}

void pd_grid_text(struct pd_grid *grid, struct pd_str text)
{
	(grid->tsv ? pd_add_cell : pd_add_printable)(&grid->text, text);
	end_cell(grid);
}

void pd_grid_count(struct pd_grid *grid, uint64_t count)
{
	pd_buf_add_u64(&grid->text, count);
	end_cell(grid);
}

void pd_grid_weight(struct pd_grid *grid, pd_weight weight, const char *unit)
{
	if (grid->tsv)
		pd_buf_add_weight(&grid->text, weight);
	else
		pd_add_amount(&grid->text, pd_weight_to_double(weight), unit);
	end_cell(grid);
}

void pd_grid_percent(struct pd_grid *grid, double percent)
{
	pd_buf_add_fixed(&grid->text, percent, 2);
	pd_buf_add_text(&grid->text, grid->tsv ? "" : "%");
	end_cell(grid);
}

static void add_repeated(struct pd_buf *out, char byte, size_t count)
{
	memset(pd_buf_room(out, count), byte, count);
	out->len += count;
}

/* A group's title between dashes, after widening its columns to hold it. Returns the width. */
static size_t add_group_title(struct pd_grid_column *first, struct pd_buf *out)
{
	size_t title = pd_width(pd_str(first->group)) + 2, span = first->width, dashes;

	for (size_t i = 1; i < first->group_columns; i++)
		span += GAP + first[i].width;
	if (span < title + 2) {
		first->width += title + 2 - span;
		span = title + 2;
	}
	dashes = span - title;
	add_repeated(out, '-', dashes / 2);
	pd_buf_printf(out, " %s ", first->group);
	add_repeated(out, '-', dashes - dashes / 2);
	return span;
}

static void add_group_titles(struct pd_grid *grid, struct pd_buf *out)
{
	size_t written = 0, start = 0;

	for (size_t i = 0; i < grid->columns.count; i++) {
		struct pd_grid_column *column = &grid->columns.items[i];

		if (column->group) {
			add_repeated(out, ' ', start - written);
			written = start + add_group_title(column, out);
		}
		start += column->width + GAP;
	}
	if (written)
		pd_buf_add_char(out, '\n');
}

static void add_aligned_row(const struct pd_grid *grid, size_t first_cell, struct pd_buf *out)
{
	size_t blanks = 0; /* held back, so that no line ends in any */

	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct pd_grid_column *column = &grid->columns.items[i];
		struct pd_str text = cell_text(grid, first_cell + i);
		size_t padding = column->width - PD_MIN(pd_width(text), column->width);

		if (column->align == PD_RIGHT)
			blanks += padding;
		if (text.len) {
			add_repeated(out, ' ', blanks);
			pd_buf_add_str(out, text);
			blanks = 0;
		}
		blanks += GAP + (column->align == PD_LEFT ? padding : 0);
	}
	pd_buf_add_char(out, '\n');
}

void pd_grid_format(struct pd_grid *grid, struct pd_buf *out)
{
	size_t columns = grid->columns.count;

	if (grid->tsv) {
		for (size_t cell = 0; cell < grid->cell_ends.count; cell++) {
			pd_buf_add_str(out, cell_text(grid, cell));
			pd_buf_add_char(out, (cell + 1) % columns ? '\t' : '\n');
		}
	} else {
		if (!grid->has_begun)
			add_group_titles(grid, out);
		for (size_t cell = 0; cell < grid->cell_ends.count; cell += columns)
			add_aligned_row(grid, cell, out);
	}
	grid->has_begun = true;
	grid->cell_ends.count = grid->text.len = 0;
}

void pd_grid_release(struct pd_grid *grid)
{
	for (size_t i = 0; i < grid->columns.count; i++)
		free(grid->columns.items[i].group);
	free(grid->columns.items);
	free(grid->cell_ends.items);
	pd_buf_release(&grid->text);
	*grid = (struct pd_grid){ 0 };
}
