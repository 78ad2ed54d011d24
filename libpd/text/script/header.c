#include "text/script/header.h"

enum {
	/* The kernel keeps 15 bytes of a command, and perf adds four columns before the time. */
	MAX_LEADING_WORDS = 16,
	PERIOD_WIDTH = 10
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

static struct pd_str last_word(struct pd_str text)
{
	size_t start = text.len;

	while (start && !is_blank(text.ptr[start - 1]))
		start--;
	return (struct pd_str){ text.ptr + start, text.len - start };
}

static struct pd_str before(struct pd_str text, struct pd_str word)
{
	return pd_str_trim(pd_str_between(text.ptr, word.ptr));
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

/* Read "COMM IDS [CPU]" from the right, which leaves the command whole. */
static void parse_task(struct pd_str text, struct pd_script_header *header)
{
	struct pd_str word = last_word(text);

	if (parse_cpu(word, header)) {
		text = before(text, word);
		word = last_word(text);
	}
	header->comm = parse_ids(word, header) ? before(text, word) : text;
}

static void parse_after_time(struct pd_str text, struct pd_script_header *header)
{
	struct pd_str rest = text, word = take_first_word(&rest);

	if (is_digits(word)) {
		struct pd_str after = rest, next = take_first_word(&after);

		/* A number before a symbol is an address that happens to have no letters. */
		if (!next.len || pd_str_ends(next, ":") ||
		    word.ptr + word.len - text.ptr == PERIOD_WIDTH + 1) {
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

/* With no time between them, only its width tells a period from a thread's id. */
static struct pd_str take_period(struct pd_str text, struct pd_script_header *header)
{
	struct pd_str word = last_word(text), task = before(text, word);

	if (!is_digits(word) || text.len - task.len <= PERIOD_WIDTH)
		return text;
	header->period = word;
	return task;
}

bool pd_script_header_parse(struct pd_str line, struct pd_script_header *header)
{
	struct pd_str rest = line = pd_str_trim(line), event = { 0 };

	*header = (struct pd_script_header){ .rest = PD_STR("") };
	for (int i = 0; i < MAX_LEADING_WORDS && rest.len; i++) {
		struct pd_str word = take_first_word(&rest);

		if (word.len < 2 || word.ptr[--word.len] != ':')
			continue;
		if (is_time(word)) {
			header->time = word;
			parse_task(before(line, word), header);
			parse_after_time(rest, header);
			return true;
		}
		if (i && !event.ptr)
			event = word;
	}
	if (event.ptr) {
		header->event = event;
		header->rest = pd_str_between(event.ptr + event.len + 1, line.ptr + line.len);
		line = before(line, event);
	}
	parse_task(take_period(line, header), header);
	return event.ptr && (header->tid.len || header->period.len || !header->rest.len);
}
