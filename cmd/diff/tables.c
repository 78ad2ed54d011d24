/* The tables for people: aligned text and Markdown. */
#include <ctype.h>

#include "base/display.h"
#include "cli/output.h"
#include "cmd/diff/print.h"
#include "cmd/diff/wording.h"
#include "term/grid.h"

static void add_change_cells(struct pd_buf *out, const struct runs *runs, const struct row *row,
			     const struct change *change)
{
	add_amount(out, runs, change->before);
	pd_buf_add_char(out, '|');
	add_amount(out, runs, change->after);
	pd_buf_add_char(out, '|');
	add_difference(out, runs, change->absolute);
	pd_buf_add_char(out, '|');
	add_relative(out, row, change);
}

/* All of a row but its name, with bars between the cells. */
static void add_cells(struct pd_buf *out, const struct comparison *comparison,
		      const struct row *row)
{
	add_change_cells(out, comparison->runs, row, &row->total);
	pd_buf_add_char(out, '|');
	if (comparison->repeated) {
		add_interval(out, comparison->runs, row);
		pd_buf_printf(out, "|%s|", verdict_name(row->verdict));
	}
	add_change_cells(out, comparison->runs, row, &row->self);
}

static void declare_columns(struct pd_grid *grid, const char *group, bool with_verdict)
{
	static const char *const titles[] = { "before",	  "after",    "change",
					      "relative", "interval", "verdict" };
	size_t count = with_verdict ? 6 : 4;

	for (size_t i = 0; i < count; i++)
		pd_grid_column(grid, titles[i], i == 5 ? PD_LEFT : PD_RIGHT);
	pd_grid_group(grid, pd_str(group), count);
}

void print_table(const struct comparison *comparison, size_t limit)
{
	struct pd_buf out = { 0 }, cells = { 0 };
	struct pd_grid grid = { 0 };

	declare_columns(&grid, "total", comparison->repeated);
	declare_columns(&grid, "self", false);
	pd_grid_column(&grid, "function", PD_LEFT);
	for (size_t i = 0; i < PD_MIN(limit, comparison->rows.count); i++) {
		struct pd_str rest, cell;

		cells.len = 0;
		add_cells(&cells, comparison, &comparison->rows.items[i]);
		for (rest = pd_buf_str(&cells); pd_str_split(&rest, '|', &cell);)
			pd_grid_text(&grid, cell);
		pd_grid_text(&grid, comparison->rows.items[i].name);
	}
	add_overview(&out, comparison);
	add_losses(&out, "\n", comparison->runs, "");
	pd_buf_add_text(&out, "\n\n");
	pd_grid_format(&grid, &out);
	pd_flush(&out);
	pd_grid_release(&grid);
	pd_buf_release(&cells);
	pd_buf_release(&out);
}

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

static void add_gate(struct pd_buf *out, const struct gate *gate)
{
	static const char *const headlines[] = { "no growth", "too noisy to rule out growth",
						 "growth" };
	struct pd_buf findings = { 0 };
	struct pd_str rest, line;

	pd_buf_printf(out, "**Profile gate: %s** (%s above %g%%)\n\n", outcome_name(gate->outcome),
		      headlines[gate->outcome], gate->comparison->margin);
	add_findings(&findings, gate, add_code);
	for (rest = pd_buf_str(&findings); pd_str_split(&rest, '\n', &line) && line.len;)
		pd_buf_printf(out, "- %.*s\n", PD_STR_ARG(line));
	if (findings.len)
		pd_buf_add_char(out, '\n');
	pd_buf_release(&findings);
}

void print_markdown(const struct comparison *comparison, const struct gate *gate, size_t limit)
{
	size_t count = PD_MIN(limit, comparison->rows.count);
	struct pd_buf out = { 0 };

	add_losses(&out, "**", comparison->runs, "**\n\n");
	if (gate)
		add_gate(&out, gate);
	add_overview(&out, comparison);
	pd_buf_printf(&out,
		      "\n\n|Function|Total before|Total after|Change|Relative|%s"
		      "Self before|Self after|Change|Relative|\n"
		      "|:--|--:|--:|--:|--:|%s--:|--:|--:|--:|\n",
		      comparison->repeated ? "Interval|Verdict|" : "",
		      comparison->repeated ? "--:|:--|" : "");
	for (size_t i = 0; i < count; i++) {
		pd_buf_add_char(&out, '|');
		add_brief_name(&out, comparison->rows.items[i].name, add_code);
		pd_buf_add_char(&out, '|');
		add_cells(&out, comparison, &comparison->rows.items[i]);
		pd_buf_add_text(&out, "|\n");
		pd_flush_if_full(&out);
	}
	if (count < comparison->rows.count)
		pd_buf_printf(&out, "\nThese are the %zu of %zu functions that changed most.\n",
			      count, comparison->rows.count);
	pd_flush(&out);
	pd_buf_release(&out);
}
