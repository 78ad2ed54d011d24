#include "base/display.h"
#include "cmd/browse/browser.h"
#include "cmd/browse/dialog.h"
#include "cmd/browse/search.h"
#include "term/screen.h"

enum {
	/* A new tree is open along its heaviest calls, down to this fraction of its weight. */
	HOT_PATH_DIVISOR = 5,
	/* So many callers stay in sight above the row where the weight divides. */
	ROWS_ABOVE_FORK = 2
};

static const char help[] =
	"Up Down, k j       move\n"
	"PgUp PgDn, Space   move by a page\n"
	"Home End, g G      go to the first or the last row\n"
	"Enter              open or close the row\n"
	"Right, l           open the row, or go to its first child\n"
	"Left, h            close the row, or go to its parent\n"
	"E C                open or close all rows\n"
	"/                  search for a function, also under closed rows\n"
	"n N                go to the next or the previous match, heaviest first\n"
	"c                  switch between callees and callers\n"
	"f                  focus on the row's function\n"
	"d                  keep only the samples taken in the row's object\n"
	"t                  choose a thread\n"
	"T                  choose a span of time, as 1.5,2 in seconds from the start\n"
	"Esc                undo f, then d, the search, the time and the thread\n"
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
	filter_apply(&browser->filter, &browser->profile, &browser->annotation.sites,
		     selection->event);
	browser->matches.count = 0;
	outline_release(outline);
	outline_init(outline, &browser->profile, *selection);
	browser->top = browser->hidden_indent = 0;
	if (!outline_count(outline) || (selection->callers && selection->focus == PD_NO_ID))
		return;
	outline_open_hot_path(outline, outline->weight / HOT_PATH_DIVISOR);
	if (selection->focus != PD_NO_ID)
		return;
	outline_go_to_fork(outline);
	if (outline_cursor(outline) <= ROWS_ABOVE_FORK)
		outline_go_to(outline, 0);
	else
		browser->top = outline_cursor(outline) - ROWS_ABOVE_FORK;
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

static int compare_threads(const void *left, const void *right, void *context)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct pd_thread *threads = context;

	if (threads[a].weight != threads[b].weight)
		return threads[a].weight < threads[b].weight ? 1 : -1;
	return (a > b) - (a < b);
}

static void choose_thread(struct browser *browser)
{
	struct pd_thread *threads = browser->profile.threads.items;
	size_t count = browser->profile.threads.count, position = 0;
	uint32_t *order = pd_alloc(count, sizeof(*order));
	struct filter *filter = &browser->filter;
	struct pd_buf lines = { 0 };
	pd_weight whole = 0;

	for (uint32_t id = 0; id < count; id++) {
		order[id] = id;
		whole += threads[id].weight;
	}
	qsort_r(order, count, sizeof(*order), compare_threads, threads);
	pd_buf_add_text(&lines, "100.00%  all threads\n");
	for (size_t i = 0; i < count; i++) {
		pd_buf_printf(&lines, "%6.2f%%  ",
			      pd_weight_percent(threads[order[i]].weight, whole));
		add_thread_label(&lines, &threads[order[i]]);
		pd_buf_add_char(&lines, '\n');
		if (filter->has_thread && order[i] == filter->thread)
			position = i + 1;
	}
	if (count == 1) {
		say(browser, "This input tells no threads apart.");
	} else if (choose_line("Threads", pd_buf_str(&lines), &position)) {
		filter->has_thread = position;
		filter->thread = position ? order[position - 1] : 0;
		rebuild(browser);
	}
	pd_buf_release(&lines);
	free(order);
}

static void redraw(void *browser)
{
	browser_draw(browser);
}

static void choose_span(struct browser *browser)
{
	const struct pd_profile *profile = &browser->profile;
	char *label = pd_format("Seconds FROM,TO within 0,%.3f: ",
				(double)(profile->end - profile->start) / 1e9);
	struct pd_buf text = { 0 };

	if (!profile->has_times) {
		say(browser, "This input has no times.");
	} else if (prompt(label, &text, redraw, browser)) {
		if (filter_set_span(&browser->filter, pd_buf_str(&text)))
			rebuild(browser);
		else
			say(browser,
			    "Give two times in seconds, such as 1.5,2; either may be left out.");
	}
	pd_buf_release(&text);
	free(label);
}

static void widen(struct browser *browser)
{
	struct pd_selection *selection = &browser->selection;

	if (selection->focus != PD_NO_ID) {
		selection->focus = PD_NO_ID;
	} else if (selection->object.len) {
		selection->object.len = 0;
	} else if (browser->wanted) {
		free(browser->wanted);
		browser->wanted = NULL;
		return;
	} else if (browser->filter.has_span) {
		browser->filter.has_span = false;
	} else if (browser->filter.has_thread) {
		browser->filter.has_thread = false;
	} else {
		return;
	}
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
	struct pd_tree_nodes *matches = &browser->matches;

	if (!browser->wanted) {
		say(browser, "Search with / first.");
		return;
	}
	if (!matches->count) {
		search_matches(&browser->outline, browser->wanted, matches);
		browser->match = backwards ? 0 : matches->count - 1;
	}
	if (matches->count) {
		browser->match =
			(browser->match + (backwards ? matches->count - 1 : 1)) % matches->count;
		outline_go_to_node(&browser->outline, matches->items[browser->match]);
		pd_buf_printf(&browser->message, "%zu of %zu; %.2f%% of the profile matches ",
			      browser->match + 1, matches->count,
			      pd_weight_percent(search_weight(&browser->outline, browser->wanted),
						whole));
	} else {
		say(browser, "No function here matches ");
	}
	pd_add_printable(&browser->message, pd_buf_str(&browser->search));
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
	browser->matches.count = 0;
	find(browser, false);
}

static void annotate(struct browser *browser, bool source_only)
{
	struct annotation_request request = { current_function(browser), &browser->profile.totals,
					      browser->selection.event, source_only };

	if (!browser->annotation.sites.keys.keys.count)
		say(browser, "This input has no addresses; annotating needs the recording.");
	else if (!request.function->object.len)
		say(browser, "This row is no function.");
	else
		annotation_show(&browser->annotation, &request);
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
		show_lines("Keys", pd_str(help));
		break;
	case 'c':
		browser->selection.callers = !browser->selection.callers;
		rebuild(browser);
		break;
	case 'e':
		choose_event(browser);
		break;
	case 't':
		choose_thread(browser);
		break;
	case 'T':
		choose_span(browser);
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
