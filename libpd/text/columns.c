#include "text/columns.h"

/* Digits and these other characters only. */
static bool is_made_of_digits(struct pd_str text, char other)
{
	for (size_t i = 0; i < text.len; i++)
		if ((text.ptr[i] < '0' || text.ptr[i] > '9') && text.ptr[i] != other)
			return false;
	return text.len > 0;
}

const char *pd_parse_stream_line(struct pd_str line, struct pd_sample *sample)
{
	struct pd_str weight;
	struct pd_str *const columns[] = { &sample->time, &sample->event, &weight,
					   &sample->comm, &sample->pid,	  &sample->tid,
					   &sample->cpu,  &sample->stack };

	for (size_t i = 0; i < PD_COUNT(columns); i++)
		if (!pd_str_split(&line, '\t', columns[i]))
			return "a sample needs eight columns with tabs between them";
	sample->fields = line.ptr ? line : PD_STR("");
	sample->two_counts = false;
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
