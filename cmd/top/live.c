#include "cmd/top/live.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "cli/output.h"
#include "cmd/top/table.h"
#include "term/screen.h"

/* The first samples should not have to wait for a whole delay. */
#define FIRST_REFRESH_SECONDS 0.25

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
	(void)number;
	interrupted = 1;
}

static double now(void)
{
	return (double)pd_clock(CLOCK_MONOTONIC) / PD_SECOND;
}

static bool has_callers(const struct top *top)
{
	return !top->leaf_only && pd_rows_have_frame_keys(&top->rows);
}

/* The cursor stays with its row while the order changes. Returns its position. */
static size_t place_cursor(struct live *live, const struct order *shown)
{
	size_t at = 0;

	while (live->has_cursor && at < shown->count && shown->items[at] != live->cursor)
		at++;
	at = at < shown->count ? at : 0;
	live->cursor = live->above = live->below = PD_NO_ID;
	if (shown->count) {
		live->cursor = shown->items[at];
		live->above = shown->items[at - PD_MIN(at, 1)];
		live->below = shown->items[PD_MIN(at + 1, shown->count - 1)];
	}
	return at;
}

static void draw(struct live *live)
{
	struct top *top = live->top;
	size_t max_rows = PD_MIN(top->cut_for_terminal ? SIZE_MAX : top->max_rows, (size_t)LINES);
	struct pd_buf text = { 0 };
	struct order shown = { 0 };
	struct pd_str rest, line;
	size_t titles, cursor;

	top_tally(top);
	titles = live->opened_count
			 ? table_format_callers(top, live->opened[live->opened_count - 1], max_rows,
						&shown, &text)
			 : table_format_recent(top, max_rows, &shown, &text);
	shown.count = PD_MIN(shown.count, (size_t)PD_MAX(LINES - 2 - (int)titles, 0));
	cursor = titles + 1 + place_cursor(live, &shown);
	rest = pd_buf_str(&text);
	erase();
	for (size_t row = 0; (int)row < LINES - 1 && pd_str_split(&rest, '\n', &line); row++)
		pd_screen_line((int)row,
			       row == titles					  ? A_BOLD
			       : row == cursor && shown.count && has_callers(top) ? A_REVERSE
										  : A_NORMAL,
			       line, 0);
	text.len = 0;
	if (live->opened_count)
		pd_buf_add_text(&text, "Recent samples.  Enter callers  Esc back  q quit");
	else
		pd_buf_printf(&text, "Recent samples, by %s share.  %s%sq quit",
			      top->sort_by_total ? "total" : "self",
			      has_callers(top) ? "Enter callers  " : "",
			      top->leaf_only ? "" : "s sort  ");
	pd_screen_line(LINES - 1, A_REVERSE, pd_buf_str(&text), 0);
	free(shown.items);
	/* The other commands of the pipeline may have written over it. */
	redrawwin(stdscr);
	refresh();
	pd_buf_release(&text);
}

static pd_weight faded(pd_weight weight)
{
	return weight * 7 / 8;
}

static void fade(struct top *top)
{
	for (size_t i = 0; i < top->callers.calls.count; i++)
		top->callers.calls.items[i].weight = faded(top->callers.calls.items[i].weight);
	for (size_t event = 0; event < top->events.count; event++) {
		struct pd_tally *tally = &top->events.items[event].recent;

		tally->weight = faded(tally->weight);
		for (size_t row = 0; row < tally->rows.count; row++) {
			tally->rows.items[row].self = faded(tally->rows.items[row].self);
			tally->rows.items[row].total = faded(tally->rows.items[row].total);
		}
	}
}

/* Not before the first sample, so that a recorder which cannot start is heard. */
static void begin(struct live *live)
{
	struct sigaction once = { .sa_handler = note_interrupt,
				  .sa_flags = SA_RESETHAND | SA_RESTART };
	struct pd_error err;

	sigaction(SIGINT, &once, NULL);
	live->keyboard = pd_screen_open(&err);
	if (live->keyboard < 0)
		pd_die("%s", err.text);
	nodelay(stdscr, true);
	live->state = LIVE_SHOWING;
	live->next_refresh = now() + PD_MIN(live->delay, FIRST_REFRESH_SECONDS);
	draw(live);
}

static void end(struct live *live)
{
	pd_screen_close();
	live->state = LIVE_OVER;
}

static void navigate(struct live *live, int key)
{
	bool opens =
		key == '\n' || key == '\r' || key == KEY_ENTER || key == KEY_RIGHT || key == 'l';

	if (key == KEY_UP || key == 'k' || key == KEY_DOWN || key == 'j') {
		live->cursor = key == KEY_UP || key == 'k' ? live->above : live->below;
		live->has_cursor = true;
	} else if (opens && live->cursor != PD_NO_ID && live->opened_count < MAX_OPENED) {
		live->opened[live->opened_count++] = live->cursor;
		live->has_cursor = false;
	} else if ((key == '\033' || key == KEY_LEFT || key == 'h') && live->opened_count) {
		live->cursor = live->opened[--live->opened_count];
		live->has_cursor = true;
	}
}

static void take_keys(struct live *live)
{
	struct top *top = live->top;
	int key;

	while ((key = getch()) != ERR) {
		if (key == 'q') {
			end(live);
			exit(top_finish(top));
		}
		if (key == 's' && !top->leaf_only)
			top->sort_by_total = !top->sort_by_total;
		if (has_callers(top))
			navigate(live, key);
		draw(live);
	}
}

/* Wait for input, a key, a signal or the next refresh. Returns whether there is input. */
static bool serve(struct live *live, int fd)
{
	struct pollfd waits[] = { { fd, POLLIN, 0 }, { live->keyboard, POLLIN, 0 } };
	double seconds = fmax(live->next_refresh - now(), 0);

	if ((poll(waits, PD_COUNT(waits), (int)(seconds * 1000) + 1) < 0 && errno != EINTR) ||
	    interrupted || (waits[1].revents & ~POLLIN)) {
		end(live);
		return true;
	}
	take_keys(live);
	if (now() >= live->next_refresh) {
		draw(live);
		fade(live->top);
		live->next_refresh = now() + live->delay;
	}
	return waits[0].revents;
}

void live_wait(void *context, int fd)
{
	struct live *live = context;

	if (live->state == LIVE_WAITING && live->top->events.count)
		begin(live);
	while (live->state == LIVE_SHOWING && !serve(live, fd))
		;
}
