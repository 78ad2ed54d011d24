/* The report for people: aligned text or Markdown. */
#include <ctype.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/diff/highlights.h"
#include "cmd/diff/print.h"
#include "cmd/diff/wording.h"
#include "term/grid.h"

/* As code, where it is no link, mention or emphasis. What could end a code span or a cell, or pass
 * for HTML, takes the element and character references instead. */
static void add_code(struct pd_buf *out, struct pd_str name)
{
	struct pd_buf text = { 0 };

	pd_add_printable(&text, name);
	if (text.len && !strpbrk(pd_buf_cstr(&text), "`|<>&\\")) {
		pd_buf_printf(out, "`%s`", text.ptr);
	} else {
		pd_buf_add_text(out, "<code>");
		for (size_t i = 0; i < text.len; i++)
			if (ispunct((unsigned char)text.ptr[i]))
				pd_buf_printf(out, "&#%d;", text.ptr[i]);
			else
				pd_buf_add_char(out, text.ptr[i]);
		pd_buf_add_text(out, "</code>");
	}
	pd_buf_release(&text);
}

static bool has_verdicts(const struct comparison *comparison, const struct highlights *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		if (rows->items[i]->verdict)
			return true;
	return comparison->repeated;
}

/* The titles, or all of a row but its name, each with a bar after it. */
static void add_cells(struct pd_buf *out, const struct comparison *comparison,
		      const struct row *row, bool verdicts)
{
	if (!row) {
		pd_buf_printf(out, "before|after|change|%sin itself|%s",
			      comparison->repeated ? "interval|" : "", verdicts ? "verdict|" : "");
		return;
	}
	add_amount(out, comparison->runs, row, row->total.before);
	pd_buf_add_char(out, '|');
	add_amount(out, comparison->runs, row, row->total.after);
	pd_buf_add_char(out, '|');
	add_relative(out, row);
	pd_buf_add_char(out, '|');
	if (comparison->repeated) {
		add_interval(out, comparison->runs, row);
		pd_buf_add_char(out, '|');
	}
	add_difference(out, comparison->runs, row, row->self.absolute);
	pd_buf_printf(out, verdicts ? "|%s|" : "|", verdict_name(row->verdict));
}

static void add_aligned(struct pd_buf *out, const struct comparison *comparison,
			const struct highlights *rows)
{
	bool verdicts = has_verdicts(comparison, rows);
	struct pd_buf cells = { 0 };
	struct pd_grid grid = { 0 };
	struct pd_str rest, cell;

	add_cells(&cells, comparison, NULL, verdicts);
	for (char *title = strtok(pd_buf_cstr(&cells), "|"); title; title = strtok(NULL, "|"))
		pd_grid_column(&grid, title, strcmp(title, "verdict") ? PD_RIGHT : PD_LEFT);
	pd_grid_column(&grid, "function", PD_LEFT);
	for (size_t i = 0; i < rows->count; i++) {
		cells.len = 0;
		add_cells(&cells, comparison, rows->items[i], verdicts);
		for (rest = pd_buf_str(&cells); rest.len && pd_str_split(&rest, '|', &cell);)
			pd_grid_text(&grid, cell);
		pd_grid_text(&grid, rows->items[i]->name);
	}
	pd_grid_format(&grid, out);
	pd_grid_release(&grid);
	pd_buf_release(&cells);
}

static void add_markdown(struct pd_buf *out, const struct comparison *comparison,
			 const struct highlights *rows)
{
	bool verdicts = has_verdicts(comparison, rows);

	pd_buf_add_text(out, "|function|");
	add_cells(out, comparison, NULL, verdicts);
	pd_buf_printf(out, "\n|:--|--:|--:|--:|--:|%s%s\n", comparison->repeated ? "--:|" : "",
		      verdicts ? ":--|" : "");
	for (size_t i = 0; i < rows->count; i++) {
		pd_buf_add_char(out, '|');
		add_brief_name(out, rows->items[i]->name, add_code);
		pd_buf_add_char(out, '|');
		add_cells(out, comparison, rows->items[i], verdicts);
		pd_buf_add_char(out, '\n');
	}
}

static int compare_addresses(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left,
			 *b = *(const struct row *const *)right;

	return (a > b) - (a < b);
}

void print_report(const struct comparison *comparison, const struct gate *gate,
		  const struct listing *listing)
{
	struct highlights rows = find_highlights(comparison, gate, listing->limit);
	struct wording wording = { comparison, gate,
				   listing->markdown ? add_code : pd_add_printable,
				   .markdown = listing->markdown };
	struct pd_buf out = { 0 };
	size_t first = 0;

	while (first + 1 < rows.count && rows.items[first]->verdict == VERDICT_MOVED)
		first++;
	add_headline(&out, &wording, rows.count ? rows.items[first] : NULL);
	if (listing->all)
		for (rows.count = 0; rows.count < PD_MIN(listing->limit, comparison->rows.count);)
			pd_vec_push(&rows, &comparison->rows.items[rows.count]);
	if (listing->sorted && rows.count)
		qsort(rows.items, rows.count, sizeof(*rows.items), compare_addresses);
	if (rows.count && !(gate && gate->unsound)) {
		pd_buf_add_char(&out, '\n');
		(listing->markdown ? add_markdown : add_aligned)(&out, comparison, &rows);
	}
	pd_buf_add_char(&out, '\n');
	add_findings(&out, &wording);
	add_notes(&out, &wording, comparison->rows.count - rows.count);
	out.len -= pd_str_ends(pd_buf_str(&out), "\n\n");
	pd_flush(&out);
	pd_buf_release(&out);
	free(rows.items);
}
