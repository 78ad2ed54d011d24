#include "cmd/browse/dialog.h"

#include <errno.h>
#include <limits.h>
#include <wchar.h>

#include "base/display.h"
#include "cli/output.h"
#include "term/screen.h"
#include "term/width.h"
#include "text/weight.h"

enum {
	SIDEWAYS_STEP = 16,
	DELETE = 0x7f
};

struct list {
	const char *title, *keys;
	PD_VEC(struct pd_str) lines;
	bool shares;
	size_t cursor, top, skip;
	PD_VEC(size_t) jumps; /* the lines from which jumps were followed */
	void (*open)(void *context, struct pd_str name);
	void *context;
};

int read_key(void)
{
	wint_t key;
	int kind;

	do
		errno = 0;
	while ((kind = get_wch(&key)) == ERR && (errno == EINTR || errno == EILSEQ));
	if (kind == ERR)
		pd_die("the terminal is gone");
	if (kind == KEY_CODE_YES)
		return (int)key;
	if (key == '\n' || key == '\r')
		return KEY_ENTER;
	if (key == DELETE || key == '\b')
		return KEY_BACKSPACE;
	return (int)key + (key > DELETE ? KEY_TEXT : 0);
}

bool move_by_key(int key, size_t *position, size_t count, size_t page)
{
	size_t last = count ? count - 1 : 0;

	if (key == KEY_UP || key == 'k')
		*position -= PD_MIN(*position, 1);
	else if (key == KEY_DOWN || key == 'j')
		*position = PD_MIN(*position + 1, last);
	else if (key == KEY_PPAGE)
		*position -= PD_MIN(*position, page);
	else if (key == KEY_NPAGE || key == ' ')
		*position = PD_MIN(*position + page, last);
	else if (key == KEY_HOME || key == 'g')
		*position = 0;
	else if (key == KEY_END || key == 'G')
		*position = last;
	else
		return false;
	return true;
}

size_t scroll_to(size_t cursor, size_t top, size_t count, size_t page)
{
	if (cursor + 1 < top || cursor > top + page)
		top = cursor - PD_MIN(cursor, page / 2);
	top = PD_MIN(top, cursor);
	top = PD_MAX(top + page, cursor + 1) - page;
	return PD_MIN(top, count - PD_MIN(count, page));
}

/* The percentage that a line starts with, or 0. */
static double share_of(struct pd_str line)
{
	struct pd_str number = PD_STR("");
	pd_weight share;

	pd_str_split(&line, '%', &number);
	return line.ptr && pd_weight_parse(pd_str_trim(number), &share) ? pd_weight_to_double(share)
									: 0;
}

static void draw_list(struct list *list, size_t page)
{
	list->top = scroll_to(list->cursor, list->top, list->lines.count, page);
	erase();
	pd_screen_line(0, A_REVERSE, pd_str(list->title), 0);
	for (size_t at = list->top; at < PD_MIN(list->top + page, list->lines.count); at++) {
		struct pd_str line = list->lines.items[at];
		attr_t style = list->shares ? pd_screen_heat(share_of(line)) : A_NORMAL;

		pd_screen_line((int)(at - list->top) + 1,
			       at == list->cursor ? style | A_REVERSE : style, line, list->skip);
	}
	pd_screen_line(LINES - 1, A_REVERSE, pd_str(list->keys), 0);
}

/* To the next line that has a share, going round at the end. */
static void go_to_next_share(struct list *list, size_t step)
{
	size_t count = list->lines.count, at = list->cursor;

	for (size_t tried = 0; tried < count; tried++) {
		at = (at + step) % count;
		if (share_of(list->lines.items[at]) > 0) {
			list->cursor = at;
			return;
		}
	}
}

/* What follows the first of these bytes in the text; its ptr is NULL if they are not there. */
static struct pd_str text_after(struct pd_str text, const char *part)
{
	const char *at = memmem(text.ptr, text.len, part, strlen(part));

	return at ? pd_str_between(at + strlen(part), text.ptr + text.len) : (struct pd_str){ 0 };
}

/* A jump reads "1249: ↑ jl 1230", and its target "→ 1230:". Of equal ones, take the nearest. */
static void follow_jump(struct list *list, struct pd_str line)
{
	const char *blank = memrchr(line.ptr, ' ', line.len);
	char *target = pd_format("→%.*s:", PD_STR_ARG(pd_str_between(blank, line.ptr + line.len)));
	size_t step = text_after(line, ": ↑ ").ptr ? SIZE_MAX : 1, at = list->cursor;

	while (at < list->lines.count && !text_after(list->lines.items[at], target).ptr)
		at += step;
	if (at < list->lines.count) {
		pd_vec_push(&list->jumps, list->cursor);
		list->cursor = at;
	}
	free(target);
}

/* A call reads "1249:   call 1190 <name>", or <name+0x20> or <name@plt>. */
static void follow(struct list *list)
{
	struct pd_str line = list->lines.items[list->cursor], code = text_after(line, ":   ");
	struct pd_str name = code.ptr ? text_after(code, " <") : code, rest;

	if (text_after(line, ": ↑ ").ptr || text_after(line, ": ↓ ").ptr) {
		follow_jump(list, line);
	} else if (name.ptr && pd_str_ends(name, ">")) {
		name.len--;
		if ((rest = text_after(name, "+0x")).ptr)
			name.len -= rest.len + strlen("+0x");
		name.len -= pd_str_ends(name, "@plt") ? strlen("@plt") : 0;
		list->open(list->context, name);
	}
}

static bool run_list(struct list *list, struct pd_str text)
{
	struct pd_str line;
	int key = 0;

	while (text.len && pd_str_split(&text, '\n', &line)) {
		pd_vec_push(&list->lines, line);
		if (list->shares && share_of(line) > share_of(list->lines.items[list->cursor]))
			list->cursor = list->lines.count - 1;
	}
	while ((key != KEY_ENTER || list->open) && key != KEY_ESCAPE && key != 'q') {
		size_t page = (size_t)PD_MAX(LINES - 2, 1);

		draw_list(list, page);
		key = read_key();
		move_by_key(key, &list->cursor, list->lines.count, page);
		if (key == KEY_RIGHT)
			list->skip += SIDEWAYS_STEP;
		else if ((key == KEY_LEFT && !list->skip) ||
			 (key == KEY_BACKSPACE && !list->jumps.count))
			break;
		else if (key == KEY_LEFT)
			list->skip -= SIDEWAYS_STEP;
		else if (list->shares && (key == 'n' || key == 'N'))
			go_to_next_share(list, key == 'n' ? 1 : list->lines.count - 1);
		else if (key == KEY_ENTER && list->open && list->lines.count)
			follow(list);
		else if (key == KEY_BACKSPACE)
			list->cursor = list->jumps.items[--list->jumps.count];
	}
	free(list->lines.items);
	free(list->jumps.items);
	return key == KEY_ENTER;
}

bool choose_line(const char *title, struct pd_str lines, size_t *position)
{
	struct list list = { .title = title, .keys = "Enter choose  q back", .cursor = *position };

	if (!run_list(&list, lines))
		return false;
	*position = list.cursor;
	return true;
}

void show_lines(const char *title, struct pd_str lines)
{
	run_list(&(struct list){ .title = title, .keys = "q back" }, lines);
}

void show_listing(const char *title, struct pd_str lines,
		  void (*open)(void *context, struct pd_str name), void *context)
{
	struct list list = {
		title, "n N sampled lines  Enter follow a call or jump  Backspace return  q back",
		.shares = true, .open = open, .context = context
	};

	run_list(&list, lines);
}

static void edit(struct pd_buf *text, int key)
{
	mbstate_t state = { 0 };
	size_t added;

	if (key == KEY_BACKSPACE) {
		/* The bytes that continue a character go with the one that starts it. */
		while (text->len && (text->ptr[--text->len] & 0xc0) == 0x80)
			;
	} else if (key == KEY_CONTROL('u')) {
		text->len = 0;
	} else if (key >= KEY_TEXT || (key >= ' ' && key < DELETE)) {
		added = wcrtomb(pd_buf_room(text, MB_LEN_MAX),
				key >= KEY_TEXT ? key - KEY_TEXT : key, &state);
		text->len += added <= MB_LEN_MAX ? added : 0;
	}
}

bool prompt(const char *label, struct pd_buf *text, void (*redraw)(void *context), void *context)
{
	struct pd_buf line = { 0 };
	int key = 0;

	text->len = 0;
	curs_set(1);
	while (key != KEY_ENTER && key != KEY_ESCAPE) {
		size_t width, skip;

		line.len = 0;
		pd_buf_add_text(&line, label);
		pd_add_printable(&line, pd_buf_str(text));
		width = pd_width(pd_buf_str(&line));
		skip = width - PD_MIN(width, (size_t)PD_MAX(COLS - 2, 0));
		redraw(context);
		pd_screen_line(LINES - 1, A_NORMAL, pd_buf_str(&line), skip);
		move(LINES - 1, (int)(width - skip));
		key = read_key();
		edit(text, key);
	}
	curs_set(0);
	pd_buf_release(&line);
	return key == KEY_ENTER && text->len;
}
