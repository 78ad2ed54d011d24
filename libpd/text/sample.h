/* One sample, whichever text it came from. */
#ifndef PD_TEXT_SAMPLE_H
#define PD_TEXT_SAMPLE_H

#include "text/weight.h"

#define PD_MERGED_SAMPLES "merged_samples"

enum pd_format {
	PD_FORMAT_STREAM,
	PD_FORMAT_FOLDED,
	PD_FORMAT_SCRIPT
};

enum {
	PD_MAX_LINE_BYTES = 64 << 20, /* bytes; also of one sample in perf script text */
	PD_MAX_STACK_DEPTH = 1 << 20, /* frames */
};

/* The strings are spelled as in the sample stream, escapes included, and "-" stands for a value
 * that the input lacks. perf script text is translated to that. A folded line has only a weight
 * and a stack, which is its own text: no escapes, no objects, and any command as the root frame. */
struct pd_sample {
	enum pd_format format;
	struct pd_str text; /* as read, without the last line end: for perf script, all its lines */
	size_t line;	    /* the number of its first line */

	struct pd_str time, event, comm, pid, tid, cpu;
	struct pd_str stack;  /* root first; empty only for a perf script sample with no frames */
	struct pd_str fields; /* tab-separated key=value pairs, or empty */
	uint32_t event_id;
	uint32_t count;	 /* the samples that it stands for: 1 unless it has merged_samples= */
	bool nameless;	 /* perf script text with no symbols, which is no tracepoint's */
	bool unweighted; /* it has no period, and weighs 1 */
	pd_weight weight;

	/* For a folded line that ends in two numbers, as a differential one does: `weight` is the
	 * second, `stack` ends in the first, and these hold the other reading. */
	bool two_counts;
	struct pd_str stack_before_counts;
	pd_weight first_count;
};

/* The value of a named field, still escaped. It is inline so that a constant key is compared
 * without a call, as every line is asked for several. */
static inline bool pd_sample_field(const struct pd_sample *sample, const char *key,
				   struct pd_str *value)
{
	struct pd_str rest = sample->fields;
	size_t len = strlen(key);

	while (rest.len > len) {
		if (rest.ptr[len] == '=' && !memcmp(rest.ptr, key, len)) {
			rest = (struct pd_str){ rest.ptr + len + 1, rest.len - len - 1 };
			return pd_str_split(&rest, '\t', value);
		}
		pd_str_split(&rest, '\t', &(struct pd_str){ 0 });
	}
	return false;
}

/* A field's value as a weight: decimal, or hexadecimal after "0x". False if there is no such
 * number. */
bool pd_sample_number(const struct pd_sample *sample, const char *key, pd_weight *number);

/* Whether a line of the sample stream has addresses that pd-symbolize has not seen. */
bool pd_sample_is_raw(const struct pd_sample *sample);

/* False if the sample has no time. */
bool pd_sample_nanoseconds(const struct pd_sample *sample, uint64_t *time);

#endif
