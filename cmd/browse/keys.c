#include "base/display.h"
#include "cmd/browse/browser.h"
#include "cmd/browse/dialog.h"
#include "cmd/browse/search.h"
#include "term/screen.h"

enum {
	/* A new tree is open along its heaviest calls, down to this fraction of its weight. */
	HOT_PATH_DIVISOR = 5
};

static const char help[] = "Up Down, k j       move\n"
			   "PgUp PgDn, Space   move by a page\n"
			   "Home End, g G      go to the first or the last row\n"
			   "Enter              open or close the row\n"
			   "Right, l           open the row, or go to its first child\n"
			   "Left, h            close the row, or go to its parent\n"
			   "E C                open or close all rows\n"
			   "/                  search for a function, also under closed rows\n"
			   "n N                go to the next or the previous match\n"
			   "c                  switch between callees and callers\n"
			   "f                  focus on the row's function\n"
			   "d                  keep only the samples taken in the row's object\n"
			   "Esc                undo f, then d, then the search\n"
			   "e, Tab             choose an event, or take the next\n"
			   "a                  annotate the row's function\n"
			   "s                  the same, with source lines alone\n"
			   "?                  show this help\n"
			   "q                  go back, or quit\n";

static void say(struct browser *browser, const char *text)
{
	pd_buf_add_text(&browser->message, text);
}

static void rebuild(struct browser *browser)
{
	struct outline *outline = &browser->outline;
	struct pd_selection *selection = &browser->selection;

	selection->event = browser->events.items[browser->event];
	outline_release(outline);
	outline_init(outline, &browser->profile, *selection);
	browser->top = browser->hidden_indent = 0;
	if (outline_count(outline) && (!selection->callers || selection->focus != PD_NO_ID))
		outline_open_hot_path(outline, outline->weight / HOT_PATH_DIVISOR);
}

static const struct pd_frame *current_function(const struct browser *browser)
{
	return &browser->profile.functions.items[outline_current(&browser->outline)->node.label];
}

static void choose_event(struct browser *browser)
{
	struct pd_buf lines = { 0 };

	for (size_t i = 0; i < browser->events.count; i++) {
		pd_add_summary(&lines, browser_event(browser, i));
		pd_buf_add_char(&lines, '\n');
	}
	if (choose_line("Events", pd_buf_str(&lines), &browser->event))
		rebuild(browser);
	pd_buf_release(&lines);
}

static void widen(struct browser *browser)
{
	struct pd_selection *selection = &browser->selection;

	if (selection->focus == PD_NO_ID && !selection->object.len) {
		free(browser->wanted);
		browser->wanted = NULL;
		return;
	}
	if (selection->focus == PD_NO_ID)
		selection->object.len = 0;
	selection->focus = PD_NO_ID;
	rebuild(browser);
}

static void narrow_to_object(struct browser *browser)
{
	struct pd_str object = current_function(browser)->object;

	if (!object.len && !browser->selection.object.len) {
		say(browser,
		    "This row has no object; commands have none, nor do most folded stacks.");
		return;
	}
	browser->selection.object = browser->selection.object.len ? PD_STR("") : object;
	rebuild(browser);
}

static void find(struct browser *browser, bool backwards)
{
	pd_weight whole = browser_event(browser, browser->event)->weight;

	if (!browser->wanted) {
		say(browser, "Search with / first.");
		return;
	}
	if (search_step(&browser->outline, browser->wanted, backwards))
		pd_buf_printf(&browser->message, "%.2f%% of the profile matches ",
			      pd_weight_percent(search_weight(&browser->outline, browser->wanted),
						whole));
	else
		say(browser, "No function here matches ");
	pd_add_printable(&browser->message, pd_buf_str(&browser->search));
}

static void redraw(void *browser)
{
	browser_draw(browser);
}

static void search(struct browser *browser)
{
	struct pd_buf text = { 0 };

	if (!prompt("/", &text, redraw, browser)) {
		pd_buf_release(&text);
		return;
	}
	pd_buf_release(&browser->search);
	browser->search = text;
	free(browser->wanted);
	browser->wanted = search_functions(&browser->profile, pd_buf_cstr(&browser->search));
	find(browser, false);
}

static void annotate(struct browser *browser, bool source_only)
{
	struct annotation_request request = { current_function(browser), &browser->profile.totals,
					      browser->selection.event, source_only };

	if (!browser->annotation.sites.keys.keys.count)
		say(browser,
		    "This input has no addresses; annotating needs pd-symbolize's stream.");
	else if (!request.function->object.len)
		say(browser, "This row is no function.");
	else
		annotation_show(&browser->annotation, request);
}

static void walk(struct outline *outline, int key)
{
	size_t position = outline_cursor(outline);
	bool open = outline_current(outline)->open;
	bool left = key == KEY_LEFT || key == 'h', right = key == KEY_RIGHT || key == 'l';

	if (move_by_key(key, &position, outline_count(outline), browser_page()))
		outline_go_to(outline, position);
	else if (open && (left || key == KEY_ENTER))
		outline_close(outline);
	else if (left)
		outline_go_to_parent(outline);
	else if (open && right)
		outline_go_to(outline, position + 1);
	else if (right || key == KEY_ENTER)
		outline_open_chain(outline);
}

/* The keys that need a row under the cursor. */
static void act_on_row(struct browser *browser, int key)
{
	switch (key) {
	case 'E':
		if (!outline_open_all(&browser->outline))
			pd_buf_printf(&browser->message, "Stopped at %d rows; narrow with f or d.",
				      OUTLINE_MAX_ROWS);
		break;
	case 'C':
		outline_close_all(&browser->outline);
		break;
	case '/':
		search(browser);
		break;
	case 'n':
	case 'N':
		find(browser, key == 'N');
		break;
	case 'f':
		browser->selection.focus = outline_current(&browser->outline)->node.label;
		rebuild(browser);
		break;
	case 'd':
		narrow_to_object(browser);
		break;
	case 'a':
	case 's':
		annotate(browser, key == 's');
		break;
	default:
		walk(&browser->outline, key);
	}
}

static void act(struct browser *browser, int key)
{
	switch (key) {
	case '?':
	case KEY_F(1):
		show_lines("Keys", pd_str(help), false);
		break;
	case 'c':
		browser->selection.callers = !browser->selection.callers;
		rebuild(browser);
		break;
	case 'e':
		choose_event(browser);
		break;
	case '\t':
		browser->event = (browser->event + 1) % browser->events.count;
		rebuild(browser);
		break;
	case KEY_ESCAPE:
		widen(browser);
		break;
	case KEY_CONTROL('l'):
		redrawwin(stdscr);
		break;
	default:
		if (outline_count(&browser->outline))
			act_on_row(browser, key);
	}
}

void browser_run(struct browser *browser)
{
	int key;

	rebuild(browser);
	for (browser_draw(browser); (key = read_key()) != 'q'; browser_draw(browser)) {
		if (key != KEY_RESIZE)
			browser->message.len = 0;
		act(browser, key);
	}
}
