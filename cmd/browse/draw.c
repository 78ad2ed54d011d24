#include "base/display.h"
#include "cmd/browse/browser.h"
#include "cmd/browse/dialog.h"
#include "term/screen.h"

enum {
	HEADING_ROWS = 2,
	FOOT_ROWS = 1,
	SHARE_COLUMNS = 18
};

size_t browser_page(void)
{
	return (size_t)PD_MAX(LINES - HEADING_ROWS - FOOT_ROWS, 1);
}

static const struct pd_frame *function_of(const struct browser *browser, uint32_t label)
{
	return &browser->profile.functions.items[label];
}

static double share_of(const struct browser *browser, pd_weight weight)
{
	return pd_weight_percent(weight, browser_event(browser, browser->event)->weight);
}

static void draw_heading(const struct browser *browser, struct pd_buf *line)
{
	const struct pd_selection *selection = &browser->selection;

	line->len = 0;
	pd_buf_add_text(line, selection->callers ? "Callers" : "Callees");
	if (selection->focus != PD_NO_ID) {
		pd_buf_add_text(line, " of ");
		pd_add_function_label(line, function_of(browser, selection->focus), false);
	}
	if (selection->object.len) {
		pd_buf_add_text(line, ", sampled in ");
		pd_add_printable(line, selection->object);
	}
	if (browser->filter.has_thread) {
		pd_buf_add_text(line, ", thread ");
		add_thread_label(line, &browser->profile.threads.items[browser->filter.thread]);
	}
	if (browser->filter.has_span)
		pd_buf_printf(
			line, ", %g to %g s", (double)browser->filter.from / 1e9,
			(double)PD_MIN(browser->filter.to,
				       PD_MAX(browser->filter.from,
					      browser->profile.end - browser->profile.start)) /
				1e9);
	pd_buf_add_text(line, *pd_losses_note(&browser->profile.totals.losses).text
				      ? " | Incomplete | "
				      : " | ");
	pd_add_summary(line, browser_event(browser, browser->event));
	pd_screen_line(0, A_REVERSE, pd_buf_str(line), 0);
	pd_screen_line(1, A_BOLD,
		       pd_str(selection->callers
				      ? "  share    function, then its callers"
				      : "  total     self    function, then its callees"),
		       0);
}

/* Keep the cursor's name in the left half of the room that there is for names. */
static void scroll_sideways(struct browser *browser)
{
	uint32_t indent = outline_current(&browser->outline)->indent;
	uint32_t most = (uint32_t)PD_MAX(COLS - SHARE_COLUMNS, 0) / 2;

	if (indent < browser->hidden_indent + most / 4 || indent > browser->hidden_indent + most)
		browser->hidden_indent = indent <= most ? 0 : indent - most / 2;
}

static void draw_row(const struct browser *browser, size_t position, struct pd_buf *line)
{
	const struct row *row = outline_row(&browser->outline, position);
	const struct pd_frame *function = function_of(browser, row->node.label);
	attr_t style = pd_screen_heat(share_of(browser, row->node.total));
	uint32_t indent = row->indent - PD_MIN(row->indent, browser->hidden_indent);

	line->len = 0;
	pd_buf_printf(line, "%6.2f%% ", share_of(browser, row->node.total));
	if (!browser->selection.callers && row->node.self)
		pd_buf_printf(line, " %6.2f%% ", share_of(browser, row->node.self));
	else if (!browser->selection.callers)
		pd_buf_printf(line, "%9s", "");
	pd_buf_printf(line, "%c%*s%s", row->indent < browser->hidden_indent ? '<' : ' ',
		      (int)PD_MIN(indent, (uint32_t)COLS), "",
		      !row->has_children ? "  "
		      : row->open	 ? "- "
					 : "+ ");
	pd_add_function_label(line, function, true);
	if (browser->wanted && browser->wanted[row->node.label])
		style |= A_BOLD | A_UNDERLINE;
	if (position == outline_cursor(&browser->outline))
		style |= A_REVERSE;
	pd_screen_line(HEADING_ROWS + (int)(position - browser->top), style, pd_buf_str(line), 0);
}

void browser_draw(struct browser *browser)
{
	size_t count = outline_count(&browser->outline), page = browser_page();
	struct pd_buf line = { 0 };

	erase();
	draw_heading(browser, &line);
	if (count) {
		browser->top =
			scroll_to(outline_cursor(&browser->outline), browser->top, count, page);
		scroll_sideways(browser);
		for (size_t at = browser->top; at < PD_MIN(browser->top + page, count); at++)
			draw_row(browser, at, &line);
	} else {
		pd_screen_line(HEADING_ROWS, A_NORMAL,
			       PD_STR("No samples here; Esc widens the view."), 0);
	}
	pd_screen_line(
		LINES - 1, A_REVERSE,
		browser->message.len
			? pd_buf_str(&browser->message)
			: PD_STR("? help  Enter open  / search  c callers  t thread  T time  a annotate  q quit"),
		0);
	pd_buf_release(&line);
}
