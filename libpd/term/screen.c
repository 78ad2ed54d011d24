#include "term/screen.h"

#include <fcntl.h>
#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "term/width.h"

enum {
	HOT_PAIR = 1,
	WARM_PAIR,
	HOT_PERCENT = 20,
	WARM_PERCENT = 5,
	ESCAPE_MILLISECONDS = 50
};

/* There is one terminal, and the exit handler must find it. */
static struct {
	FILE *device;
	SCREEN *screen;
	int real_stderr; /* 0 unless messages are being held */
} terminal;

int pd_screen_check(struct pd_error *err)
{
	if (!terminal.device)
		terminal.device = fopen("/dev/tty", "r+e");
	return terminal.device ? 0 : pd_fail(err, "there is no terminal to draw on");
}

static void hold_messages(void)
{
	int held = isatty(STDERR_FILENO) ? memfd_create("messages", MFD_CLOEXEC) : -1;

	if (held < 0)
		return;
	terminal.real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (terminal.real_stderr > 0)
		dup2(held, STDERR_FILENO);
	close(held);
}

static void show_held_messages(void)
{
	char text[4096];
	ssize_t got;

	if (terminal.real_stderr <= 0)
		return;
	for (off_t at = 0; (got = pread(STDERR_FILENO, text, sizeof(text), at)) > 0; at += got)
		pd_write_all(terminal.real_stderr, text, (size_t)got);
	dup2(terminal.real_stderr, STDERR_FILENO);
	close(terminal.real_stderr);
	terminal.real_stderr = 0;
}

int pd_screen_open(struct pd_error *err)
{
	if (pd_screen_check(err) < 0)
		return -1;
	setlocale(LC_CTYPE, "C.UTF-8");
	terminal.screen = newterm(NULL, terminal.device, terminal.device);
	if (terminal.screen && !tigetstr("cup"))
		pd_screen_close();
	if (!terminal.screen)
		return pd_fail(err, "cannot draw on a terminal of type '%s'; set TERM to its type",
			       getenv("TERM") ?: "");
	atexit(pd_screen_close);
	hold_messages();
	cbreak();
	noecho();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_MILLISECONDS);
	curs_set(0);
	if (!getenv("NO_COLOR") && start_color() == OK && use_default_colors() == OK) {
		init_pair(HOT_PAIR, COLOR_RED, -1);
		init_pair(WARM_PAIR, COLOR_GREEN, -1);
	}
	return fileno(terminal.device);
}

void pd_screen_close(void)
{
	if (!terminal.screen)
		return;
	endwin();
	terminal.screen = NULL;
	show_held_messages();
}

void pd_screen_line(int row, attr_t style, struct pd_str text, size_t skip)
{
	size_t columns = (size_t)COLS;
	struct pd_str shown = pd_take_columns(text, &skip);
	bool cut;

	if (row < 0 || row >= LINES)
		return;
	text = pd_str_between(shown.ptr + shown.len, text.ptr + text.len);
	shown = pd_take_columns(text, &columns);
	cut = shown.len < text.len;
	if (cut) {
		columns = (size_t)COLS - 1;
		shown = pd_take_columns(text, &columns);
	}
	attrset(style);
	mvaddnstr(row, 0, shown.ptr, (int)shown.len);
	if (cut)
		addstr("…");
	while (columns--)
		addch(' ');
}

attr_t pd_screen_heat(double percent)
{
	return percent >= HOT_PERCENT	 ? COLOR_PAIR(HOT_PAIR)
	       : percent >= WARM_PERCENT ? COLOR_PAIR(WARM_PAIR)
					 : A_NORMAL;
}
