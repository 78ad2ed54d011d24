#include "text/columns.h"

#include <endian.h>

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

/* Digits and these other characters only. */
static bool is_made_of_digits(struct pd_str text, char other)
{
	for (size_t i = 0; i < text.len; i++)
		if ((text.ptr[i] < '0' || text.ptr[i] > '9') && text.ptr[i] != other)
			return false;
	return text.len > 0;
}

/* These set the top bit of the first such byte of a word, and perhaps of later ones. */
static uint64_t tabs_in(uint64_t word)
{
	word ^= EACH_BYTE('\t');
	return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

static uint64_t non_digits_in(uint64_t word)
{
	word ^= EACH_BYTE('0');
	return ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
}

/* Take a column that runs up to the first byte of some kind, which must be the separator. Columns
 * are too short to pay for a call of memchr, so this looks at eight bytes at a time. */
static inline bool take_column(struct pd_str *line, uint64_t (*find)(uint64_t), char separator,
			       struct pd_str *column)
{
	uint64_t word;

	for (size_t at = 0; at + sizeof(word) <= line->len; at += sizeof(word)) {
		memcpy(&word, line->ptr + at, sizeof(word));
		word = find(le64toh(word));
		if (!word)
			continue;
		at += (size_t)__builtin_ctzll(word) / 8;
		*column = (struct pd_str){ line->ptr, at };
		*line = (struct pd_str){ line->ptr + at + 1, line->len - at - 1 };
		return at && column->ptr[at] == separator;
	}
	return false;
}

static inline bool take_id(struct pd_str *line, struct pd_str *id)
{
	*id = (struct pd_str){ line->ptr, 1 };
	return pd_str_skip(line, "-\t") || take_column(line, non_digits_in, '\t', id);
}

/* A line just as pd writes it, which nearly all are. */
static bool parse_usual_stream_line(struct pd_str line, struct pd_sample *sample)
{
	struct pd_str seconds, fraction, weight;
	uint64_t units;

	if (!take_column(&line, non_digits_in, '.', &seconds) ||
	    !take_column(&line, non_digits_in, '\t', &fraction) ||
	    !take_column(&line, tabs_in, '\t', &sample->event) ||
	    !take_column(&line, non_digits_in, '\t', &weight) || !pd_str_to_u64(weight, &units) ||
	    !take_column(&line, tabs_in, '\t', &sample->comm) || !take_id(&line, &sample->pid) ||
	    !take_id(&line, &sample->tid) || !take_id(&line, &sample->cpu) ||
	    !pd_str_split(&line, '\t', &sample->stack))
		return false;
	sample->time = pd_str_between(seconds.ptr, fraction.ptr + fraction.len);
	sample->weight = units * PD_WEIGHT_ONE;
	sample->fields = line.ptr ? line : PD_STR("");
	return sample->stack.len;
}

static const char *parse_any_stream_line(struct pd_str line, struct pd_sample *sample)
{
	struct pd_str weight;
	struct pd_str *const columns[] = { &sample->time, &sample->event, &weight,
					   &sample->comm, &sample->pid,	  &sample->tid,
					   &sample->cpu,  &sample->stack };

	for (size_t i = 0; i < PD_COUNT(columns); i++)
		if (!pd_str_split(&line, '\t', columns[i]))
			return "a sample needs eight columns with tabs between them";
	sample->fields = line.ptr ? line : PD_STR("");
	if (!is_made_of_digits(sample->time, '.') && !pd_str_is(sample->time, "-"))
		return "the time, in column 1, is not a number";
	weight = pd_str_trim(weight);
	if (pd_str_is(weight, "-"))
		sample->weight = PD_WEIGHT_ONE;
	else if (!pd_weight_parse(weight, &sample->weight))
		return "the weight, in column 3, is not a number below 2^64";
	if (!is_made_of_digits(sample->pid, '-') || !is_made_of_digits(sample->tid, '-') ||
	    !is_made_of_digits(sample->cpu, '-'))
		return "the pid, tid or cpu, in columns 5 to 7, is not a number";
	return sample->stack.len ? NULL : "the stack, in column 8, is empty";
}

const char *pd_parse_stream_line(struct pd_str line, struct pd_sample *sample)
{
	sample->two_counts = false;
	return parse_usual_stream_line(line, sample) ? NULL : parse_any_stream_line(line, sample);
}

/* Remove the last word and the blanks before it, if it is a count and something precedes it. */
static bool take_count(struct pd_str *line, pd_weight *count)
{
	size_t start = line->len;

	while (start && is_made_of_digits((struct pd_str){ line->ptr + start - 1, 1 }, '.'))
		start--;
	if (!start || (line->ptr[start - 1] != ' ' && line->ptr[start - 1] != '\t') ||
	    !pd_weight_parse((struct pd_str){ line->ptr + start, line->len - start }, count))
		return false;
	*line = pd_str_trim((struct pd_str){ line->ptr, start });
	return true;
}

const char *pd_parse_folded_line(struct pd_str line, struct pd_sample *sample)
{
	if (!take_count(&line, &sample->weight))
		return "a folded stack must end in a blank and a count, such as 12 or 1.5, below 2^64";
	sample->time = sample->event = sample->comm = PD_STR("-");
	sample->pid = sample->tid = sample->cpu = PD_STR("-");
	sample->fields = PD_STR("");
	sample->stack = sample->stack_before_counts = line;
	sample->two_counts = take_count(&sample->stack_before_counts, &sample->first_count);
	return NULL;
}
