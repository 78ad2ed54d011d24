#include "cmd/top/live.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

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
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void draw(struct top *top)
{
	size_t max_rows = top->cut_for_terminal ? SIZE_MAX : top->max_rows, titles;
	struct pd_buf text = { 0 };
	struct pd_str rest, line;

	top_tally(top);
	titles = table_format_recent(top, PD_MIN(max_rows, (size_t)LINES), &text);
	rest = pd_buf_str(&text);
	erase();
	for (int row = 0; row < LINES - 1 && pd_str_split(&rest, '\n', &line); row++)
		pd_screen_line(row, (size_t)row == titles ? A_REVERSE : A_NORMAL, line, 0);
	text.len = 0;
	pd_buf_printf(&text, "Recent samples, by %s share.  %sq quit",
		      top->sort_by_total ? "total" : "self", top->leaf_only ? "" : "s sort  ");
	pd_screen_line(LINES - 1, A_REVERSE, pd_buf_str(&text), 0);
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
	draw(live->top);
}

static void end(struct live *live)
{
	pd_screen_close();
	live->state = LIVE_OVER;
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
		draw(top);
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
		draw(live->top);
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
