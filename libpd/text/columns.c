#include "text/columns.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
	WINDOW = 48
};

typedef unsigned char byte_vector __attribute__((vector_size(16), aligned(1), may_alias));

/* Whether the text is not empty, and holds only digits and `other`. */
static bool is_made_of_digits(struct pd_str text, char other)
{
	for (size_t i = 0; i < text.len; i++)
		if ((text.ptr[i] < '0' || text.ptr[i] > '9') && text.ptr[i] != other)
			return false;
	return text.len > 0;
}

/* One bit for each of the next WINDOW bytes, the first lowest. */
struct byte_kinds {
	uint64_t tabs, others; /* others are neither tabs nor digits */
};

static inline uint64_t bits_of(byte_vector found)
{
#ifdef __SSE2__
	return (uint16_t)_mm_movemask_epi8((__m128i)found);
#else
	uint64_t bits = 0;

	for (size_t i = 0; i < sizeof(found); i++)
		bits |= (uint64_t)(found[i] & 1) << i;
	return bits;
#endif
}

static inline struct byte_kinds kinds_of(const char *window)
{
	struct byte_kinds kinds = { 0 };

#pragma GCC unroll 4
	for (size_t at = 0; at < WINDOW; at += sizeof(byte_vector)) {
		byte_vector bytes = *(const byte_vector *)(window + at);

		kinds.tabs |= bits_of((byte_vector)(bytes == '\t')) << at;
		kinds.others |= bits_of((byte_vector)(bytes - '0' > 9)) << at;
	}
	kinds.others &= ~kinds.tabs;
	return kinds;
}

/* Take the column from *start to the window's next tab. Returns the bits of its other bytes,
 * counted from its start; all are set if it is empty or has no end in the window. */
static inline uint64_t take_column(const char *window, struct byte_kinds *kinds, size_t *start,
				   struct pd_str *column)
{
	size_t end = kinds->tabs ? (size_t)__builtin_ctzll(kinds->tabs) : 0, from = *start;

	if (end <= from)
		return UINT64_MAX;
	kinds->tabs &= kinds->tabs - 1;
	*column = (struct pd_str){ window + from, end - from };
	*start = end + 1;
	return (kinds->others & ((1ULL << end) - 1)) >> from;
}

static inline bool take_id(const char *window, struct byte_kinds *kinds, size_t *start,
			   struct pd_str *id)
{
	uint64_t others = take_column(window, kinds, start, id);

	return !others || (others == 1 && *id->ptr == '-');
}

/* A line just as pd writes it, which nearly all are. Its columns are too short to pay for a call of
 * memchr each, so all are found at once: three in one window, and the next four in another. */
static bool parse_usual_stream_line(struct pd_str line, struct pd_sample *sample)
{
	const char *window = line.ptr, *end = line.ptr + line.len;
	struct byte_kinds kinds;
	struct pd_str weight;
	uint64_t units, point;
	size_t at = 0;

	if (line.len < 2 * WINDOW)
		return false;
	kinds = kinds_of(window);
	point = take_column(window, &kinds, &at, &sample->time);
	if (!point || point & (point - 1) || window[__builtin_ctzll(point)] != '.' ||
	    take_column(window, &kinds, &at, &sample->event) == UINT64_MAX ||
	    take_column(window, &kinds, &at, &weight) || !pd_str_to_u64(weight, &units))
		return false;
	window += at;
	at = 0;
	kinds = kinds_of(window);
	if (take_column(window, &kinds, &at, &sample->comm) == UINT64_MAX ||
	    !take_id(window, &kinds, &at, &sample->pid) ||
	    !take_id(window, &kinds, &at, &sample->tid) ||
	    !take_id(window, &kinds, &at, &sample->cpu))
		return false;
	line = pd_str_between(window + at, end);
	pd_str_split(&line, '\t', &sample->stack);
	sample->weight = units * PD_WEIGHT_ONE;
	sample->fields = line.ptr ? line : PD_STR("");
	return sample->stack.len;
}

static int parse_any_stream_line(struct pd_str line, struct pd_sample *sample, struct pd_error *err)
{
	struct pd_str weight;
	struct pd_str *const columns[] = { &sample->time, &sample->event, &weight,
					   &sample->comm, &sample->pid,	  &sample->tid,
					   &sample->cpu,  &sample->stack };

	for (size_t i = 0; i < PD_COUNT(columns); i++)
		if (!pd_str_split(&line, '\t', columns[i]))
			return pd_fail(err, "a sample needs eight columns with tabs between them");
	sample->fields = line.ptr ? line : PD_STR("");
	if (!is_made_of_digits(sample->time, '.') && !pd_str_is(sample->time, "-"))
		return pd_fail(err, "the time, in column 1, is not a number");
	weight = pd_str_trim(weight);
	sample->unweighted = pd_str_is(weight, "-");
	if (sample->unweighted)
		sample->weight = PD_WEIGHT_ONE;
	else if (!pd_weight_parse(weight, &sample->weight))
		return pd_fail(err, "the weight, in column 3, is not a number below 2^64");
	if (!is_made_of_digits(sample->pid, '-') || !is_made_of_digits(sample->tid, '-') ||
	    !is_made_of_digits(sample->cpu, '-'))
		return pd_fail(err, "the pid, tid or cpu, in columns 5 to 7, is not a number");
	return sample->stack.len ? 0 : pd_fail(err, "the stack, in column 8, is empty");
}

int pd_parse_stream_line(struct pd_str line, struct pd_sample *sample, struct pd_error *err)
{
	sample->two_counts = sample->unweighted = false;
	return parse_usual_stream_line(line, sample) ? 0 : parse_any_stream_line(line, sample, err);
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

int pd_parse_folded_line(struct pd_str line, struct pd_sample *sample, struct pd_error *err)
{
	if (!take_count(&line, &sample->weight))
		return pd_fail(
			err,
			"a folded stack must end in a blank and a count, such as 12 or 1.5, below 2^64");
	sample->time = sample->event = sample->comm = PD_STR("-");
	sample->pid = sample->tid = sample->cpu = PD_STR("-");
	sample->fields = PD_STR("");
	sample->unweighted = false;
	sample->stack = sample->stack_before_counts = line;
	sample->two_counts = take_count(&sample->stack_before_counts, &sample->first_count);
	return 0;
}
