#include "text/script/header.h"

#include "base/alloc.h"
#include "text/script/extras.h"

enum {
	/* A command has up to eight words, and perf adds up to eight before the time. */
	MAX_LEADING_WORDS = 16,
	ID_WIDTH = 5,
	MISC_WIDTH = 6,
	PERIOD_WIDTH = 10,
	TIME_WIDTH = 12
};

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static inline struct pd_str take_first_word(struct pd_str *text)
{
	const char *start = text->ptr, *end = text->ptr + text->len, *stop;

	while (start < end && is_blank(*start))
		start++;
	for (stop = start; stop < end && !is_blank(*stop);)
		stop++;
	*text = pd_str_between(stop, end);
	return pd_str_between(start, stop);
}

/* The last word of a text, and the blanks on either side of it. */
struct column {
	struct pd_str before, word;
	size_t width; /* with the blanks before it, less the one that ends the column before */
	size_t blanks_after;
};

static struct column last_column(struct pd_str text)
{
	const char *end = text.ptr + text.len, *stop = end, *start, *left;

	while (stop > text.ptr && is_blank(stop[-1]))
		stop--;
	for (start = stop; start > text.ptr && !is_blank(start[-1]);)
		start--;
	for (left = start; left > text.ptr && is_blank(left[-1]);)
		left--;
	return (struct column){ pd_str_between(text.ptr, start), pd_str_between(start, stop),
				(size_t)(stop - left) - (left > text.ptr), (size_t)(end - stop) };
}

static bool is_digits(struct pd_str word)
{
	for (size_t i = 0; i < word.len; i++)
		if (word.ptr[i] < '0' || word.ptr[i] > '9')
			return false;
	return word.len > 0;
}

static bool is_id(struct pd_str word)
{
	return is_digits(word) || pd_str_is(word, "-1");
}

static bool is_time(struct pd_str word)
{
	struct pd_str seconds;

	return pd_str_split(&word, '.', &seconds) && is_digits(seconds) && is_digits(word);
}

static bool parse_ids(struct pd_str word, struct pd_script_header *header)
{
	struct pd_str first = word;

	pd_str_split(&word, '/', &first);
	if (!is_id(first) || (word.ptr && !is_id(word)))
		return false;
	if (word.ptr)
		header->pid = first;
	header->tid = word.ptr ? word : first;
	return true;
}

static bool parse_cpu(struct pd_str word, struct pd_script_header *header)
{
	if (!pd_str_ends(word, "]") || !pd_str_skip(&word, "["))
		return false;
	word.len--;
	while (word.len > 1 && *word.ptr == '0')
		word = (struct pd_str){ word.ptr + 1, word.len - 1 };
	if (!is_digits(word) && !pd_str_starts(word, "-0"))
		return false;
	if (is_digits(word))
		header->cpu = word;
	return true;
}

static bool is_misc(struct column column)
{
	struct column before = last_column(column.before);
	struct pd_script_header ignored;

	for (size_t i = 0; i < column.word.len; i++)
		if (!column.word.ptr[i] || !strchr("KUHGgMESp", column.word.ptr[i]))
			return false;
	return column.word.len && before.word.len &&
	       (parse_cpu(before.word, &ignored) ||
		column.word.len + column.blanks_after >= MISC_WIDTH);
}

/* What tod prints: "2026-01-31 23:59:59.123456". */
static bool is_date_and_time(struct column clock)
{
	struct pd_str date = clock.word.len >= 15 ? last_column(clock.before).word : PD_STR("");

	return date.len == 10 && date.ptr[4] == '-' && date.ptr[7] == '-' &&
	       clock.word.ptr[2] == ':';
}

/* With no call chain, perf aligns the command to the right of a column. */
static bool ends_padded_command(struct column column)
{
	return column.before.len + column.word.len == PD_SCRIPT_COLUMN &&
	       *column.before.ptr == ' ' && column.blanks_after;
}

/* Read all that precedes the time from the right, which leaves the command whole. In text that is
 * padded as perf pads it, a narrow number is no id but the end of the command, as in "Worker 2". */
static void parse_task(struct pd_str text, bool padded, struct pd_script_header *header)
{
	struct column last = last_column(text);

	if (is_date_and_time(last))
		last = last_column(last_column(last.before).before);
	if (!ends_padded_command(last) && is_misc(last))
		last = last_column(last.before);
	if (!ends_padded_command(last) && (!padded || last.word.len >= strlen("[000]")) &&
	    parse_cpu(last.word, header))
		last = last_column(last.before);
	if (!ends_padded_command(last) &&
	    (!padded || last.width >= ID_WIDTH || memchr(last.word.ptr, '/', last.word.len)) &&
	    parse_ids(last.word, header))
		last = last_column(last.before);
	header->comm = pd_str_trim(pd_str_between(text.ptr, last.word.ptr + last.word.len));
}

static void parse_after_time(struct pd_str text, struct pd_script_header *header)
{
	struct pd_str rest = text, word = take_first_word(&rest);

	if (is_digits(word)) {
		struct pd_str after = rest, next = take_first_word(&after);
		size_t width = (size_t)(rest.ptr - text.ptr);

		/* Any other number is an address that happens to have no letters. */
		if (width == PERIOD_WIDTH + 1 || (width < PD_SCRIPT_COLUMN && !next.len) ||
		    pd_str_ends(next, ":") ||
		    (word.len > PERIOD_WIDTH && width == word.len + 1 &&
		     word.len != PD_SCRIPT_COLUMN)) {
			header->period = word;
			text = rest;
			rest = after;
			word = next;
		}
	}
	if (word.len > 1 && pd_str_ends(word, ":")) {
		header->event = (struct pd_str){ word.ptr, word.len - 1 };
		text = rest;
	}
	header->rest = text;
}

static bool is_padded_time(struct column time, const struct pd_script_header *header)
{
	const char *end = time.word.ptr + time.word.len;

	return time.word.len > 8 && end[-8] == '.' &&
	       (time.word.len <= TIME_WIDTH
			? time.width >= TIME_WIDTH + 1
			: header->period.len && header->period.ptr + header->period.len - end ==
							PERIOD_WIDTH + 1);
}

/* A word that looks like a time may be part of the command, if it ends soon enough. */
static bool parse_with_time(struct pd_str line, struct pd_script_header *header)
{
	const char *start = pd_str_trim(line).ptr;
	struct pd_str rest = line;

	for (int i = 0; i < MAX_LEADING_WORDS && rest.len; i++) {
		struct pd_str word = take_first_word(&rest);
		struct pd_script_header found;
		struct column time;

		if (word.len < 2 || word.ptr[--word.len] != ':' || !is_time(word))
			continue;
		found = (struct pd_script_header){ .time = word };
		time = last_column(pd_str_between(line.ptr, rest.ptr));
		parse_after_time(rest, &found);
		parse_task(time.before, is_padded_time(time, &found), &found);
		/* perf prints six decimals or nine, so a shorter number needs a column beside it.
		 */
		if ((word.len > 7 || found.tid.len || found.period.len ||
		     (found.event.len && found.comm.len)) &&
		    (!header->time.len || found.comm.len <= PD_MAX_COMM_BYTES))
			*header = found;
		if (rest.ptr - start > PD_MAX_COMM_BYTES)
			break;
	}
	return header->time.len;
}

/* Where the columns of addresses start, with the blanks before the first; else the end of the line.
 * A command fills such a column too, but a blank always follows it. */
static const char *find_addresses(struct pd_str line)
{
	struct pd_str rest = line;
	uint64_t number;

	while (rest.len) {
		const char *start = rest.ptr;
		struct pd_str word = take_first_word(&rest), after = rest, next;
		ptrdiff_t width = rest.ptr - start;

		if (width < PD_SCRIPT_COLUMN || !pd_str_to_hex(word, &number))
			continue;
		next = take_first_word(&after);
		if (width > PD_SCRIPT_COLUMN ||
		    (start == line.ptr && (!rest.len || pd_str_starts(next, "|") ||
					   after.ptr - rest.ptr == PD_SCRIPT_COLUMN)))
			return start;
	}
	return line.ptr + line.len;
}

/* With no time between them, only its width tells a period from a thread's id. */
static void parse_without_time(struct pd_str text, bool padded, struct pd_script_header *header)
{
	struct column last = last_column(text);

	/* The path of a cgroup. */
	if (pd_str_starts(last.word, "/") && last.width == last.word.len + 1)
		last = last_column(text = last.before);
	if (is_digits(last.word) && last.width >= PERIOD_WIDTH &&
	    (last.width != PD_SCRIPT_COLUMN || pd_str_trim(last.before).len)) {
		header->period = last.word;
		text = last.before;
	}
	parse_task(text, padded, header);
}

bool pd_script_header_parse(struct pd_str line, struct pd_script_header *header)
{
	struct pd_str rest;
	const char *end;
	bool padded;

	*header = (struct pd_script_header){ .rest = PD_STR("") };
	if (parse_with_time(line, header))
		return true;
	end = find_addresses(line);
	padded = end < line.ptr + line.len || pd_str_ends(line, " ");
	header->rest = pd_str_between(end, line.ptr + line.len);
	/* All but a column's worth of the blanks before the first address are padding of the last
	 * word. */
	rest = header->rest;
	take_first_word(&rest);
	rest = pd_str_between(line.ptr,
			      header->rest.len ? PD_MAX(end, rest.ptr - PD_SCRIPT_COLUMN) : end);
	parse_without_time(rest, padded, header);
	for (int i = 0; i < MAX_LEADING_WORDS && rest.len; i++) {
		struct pd_script_header found = { .event = take_first_word(&rest) };

		/* In a short text, a word that others follow is part of the command. */
		if (found.event.len < 2 || found.event.ptr[--found.event.len] != ':' ||
		    (!header->event.len && header->comm.len <= PD_MAX_COMM_BYTES &&
		     pd_str_trim(rest).len))
			continue;
		found.rest = pd_str_between(rest.ptr, line.ptr + line.len);
		parse_without_time(pd_str_between(line.ptr, found.event.ptr), padded, &found);
		if (!header->event.len || found.comm.len <= PD_MAX_COMM_BYTES)
			*header = found;
	}
	return header->event.len &&
	       (header->tid.len || header->period.len || !pd_str_trim(header->rest).len);
}
