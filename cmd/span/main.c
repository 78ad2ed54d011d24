#include <inttypes.h>
#include <math.h>

#include "cli/input.h"
#include "cli/output.h"
#include "span/pairs.h"
#include "span/slowest.h"
#include "text/writer.h"

enum {
	BEGIN = PD_LONG_ONLY,
	END,
	BY,
	END_BY,
	MIN,
	SLOWEST,
	OPEN,
	KEEP
};

static const struct pd_command command = {
	.operands = "[FILE]...",
	.summary =
		"Pair beginnings with ends, and write each pair as a sample that weighs its duration.",
	.example = "pd-record -e 'raw_syscalls:*' ./app | pd-span | pd-hist --by span",
	.options =
		(const struct pd_option[]){
			{ BEGIN, "begin", "EVENT",
			  "what begins a span (default: system calls and probes)" },
			{ END, "end", "EVENT", "what ends one" },
			{ BY, "by", "KEYS",
			  "pair by pid, tid, cpu or fields (default: by thread)" },
			{ END_BY, "end-by", "KEYS", "the same keys, as the end names them" },
			{ MIN, "min", "TIME", "keep the spans that last this long, as 5ms" },
			{ SLOWEST, "slowest", "N[%]",
			  "keep so many, or this share, of the longest" },
			{ OPEN, "open", NULL, "write those that never ended instead" },
			{ KEEP, "keep", NULL, "pass on the samples of other events too" },
			{ 0 },
		},
};

struct span {
	uint64_t min;
	double slowest; /* 0 for all */
	bool slowest_is_percent, open, keep;

	struct pd_totals totals;
	struct pd_pairs pairs;
	struct pd_slowest waiting;
	uint64_t read, written;
	struct pd_buf out;
};

static void add_keys(pd_span_keys *keys)
{
	struct pd_str rest = pd_str(optarg), key;

	while (pd_str_split(&rest, ',', &key)) {
		if (!pd_str_trim(key).len)
			pd_usage_error("give keys with commas between them, not '%s'", optarg);
		pd_vec_push(keys, pd_str_trim(key));
	}
}

static void parse_options(int argc, char **argv, struct span *span)
{
	struct pd_pairs *pairs = &span->pairs;

	for (int key; (key = pd_next_option(&command, argc, argv)) != -1;) {
		span->open |= key == OPEN;
		span->keep |= key == KEEP;
		if (key == BEGIN)
			pd_vec_push(&pairs->chosen.begins, optarg);
		else if (key == END)
			pd_vec_push(&pairs->chosen.ends, optarg);
		else if (key == BY || key == END_BY)
			add_keys(key == BY ? &pairs->begin_keys : &pairs->end_keys);
		else if (key == MIN)
			span->min = pd_option_duration();
		else if (key == SLOWEST && (span->slowest_is_percent = strchr(optarg, '%')))
			span->slowest = pd_option_percent(1e-6, 100);
		else if (key == SLOWEST)
			span->slowest = (double)pd_option_integer(1, UINT32_MAX);
	}
	if (!pairs->chosen.begins.count != !pairs->chosen.ends.count)
		pd_usage_error("give both --begin and --end, or neither");
	if (pairs->begin_keys.count && !pairs->chosen.begins.count)
		pd_usage_error("--by needs --begin and --end; calls are paired by thread");
	if (pairs->end_keys.count && pairs->end_keys.count != pairs->begin_keys.count)
		pd_usage_error("--end-by needs as many keys as --by");
}

static void write_sample(struct span *span, const struct pd_sample *sample)
{
	pd_write_sample(&span->out, sample);
	pd_flush_if_full(&span->out);
	span->written++;
}

static void take_span(void *context, const struct pd_sample *sample, bool ended)
{
	struct span *span = context;
	struct pd_error err;

	if (ended == span->open || sample->weight < span->min * PD_WEIGHT_ONE)
		return;
	if (!span->slowest)
		write_sample(span, sample);
	else if (pd_slowest_add(&span->waiting, sample, &err) < 0)
		pd_die("%s", err.text);
}

/* The output is one stream, however many came in. */
static void take_comment(void *context, struct pd_str line)
{
	struct span *span = context;

	if (pd_str_starts(line, "#lost ") || pd_str_starts(line, "#throttled "))
		pd_pairs_note_loss(&span->pairs);
	if (pd_str_starts(line, "#pd ") || pd_str_is(line, "#end"))
		pd_pairs_finish(&span->pairs);
	else if (pd_str_starts(line, "#event ") ? span->keep : !pd_str_starts(line, "# "))
		pd_write_line(&span->out, line);
}

static void flush(void *context, int fd)
{
	(void)fd;
	pd_flush(&((struct span *)context)->out);
}

static void write_slowest(struct span *span)
{
	double all = (double)span->waiting.weights.count;
	double count = span->slowest_is_percent ? ceil(all * span->slowest / 100) : span->slowest;
	struct pd_error err;
	int got = pd_slowest_pick(&span->waiting, (size_t)count, &err);

	while (got >= 0 && (got = pd_slowest_next(&span->waiting, &span->out, &err)) > 0) {
		pd_flush_if_full(&span->out);
		span->written++;
	}
	if (got < 0)
		pd_die("%s", err.text);
}

static void add_count(struct pd_buf *text, uint64_t count, const char *what)
{
	if (count)
		pd_buf_printf(text, ", %" PRIu64 " %s", count, what);
}

/* False if there was nothing to pair. */
static bool report(const struct span *span, const char *name)
{
	const struct pd_pair_counts *counts = &span->pairs.counts;
	struct pd_buf text = { 0 };

	add_count(&text, span->open ? 0 : counts->never_ended, "never ended");
	add_count(&text, counts->never_began, "ended with no beginning");
	add_count(&text, counts->across_loss, "lay across a loss");
	add_count(&text, counts->unkeyed, "lacked a time or a key");
	if (text.len)
		pd_warn("%s: %" PRIu64 " paired%s", name, counts->paired, pd_buf_cstr(&text));
	pd_buf_release(&text);
	if (!span->pairs.begun && span->read)
		pd_warn("%s: nothing begins a span; %s", name,
			span->pairs.chosen.begins.count
				? "see that --begin names one of its events, and --by that event's fields"
				: "record both sides of system calls or probes, or give --begin and --end");
	return span->pairs.begun;
}

int main(int argc, char **argv)
{
	struct span span = {
		.pairs = { .events = &span.totals.events, .on_span = take_span, .context = &span }
	};
	struct pd_input_options options = {
		.reader = { .context = &span, .on_comment = take_comment, .before_read = flush },
		.accept_raw = true,
		.accept_mixed_units = true,
	};
	struct pd_sample sample;
	struct pd_input *input;
	bool has_spans;
	int status;

	parse_options(argc, argv, &span);
	pd_protect_terminal();
	input = pd_input_open(argv + optind, argc - optind, &options, &span.totals);
	pd_write_header(&span.out, &(struct pd_stream_header){ 0 });
	pd_write_event(&span.out, PD_SPAN_EVENT, "nanoseconds");
	for (; pd_input_next(input, &sample); span.read++) {
		if (sample.format == PD_FORMAT_FOLDED)
			pd_die("%s: folded stacks have no times; give the samples instead",
			       pd_input_name(input));
		if (!pd_pairs_add(&span.pairs, &sample) && span.keep)
			write_sample(&span, &sample);
	}
	pd_pairs_finish(&span.pairs);
	if (span.slowest)
		write_slowest(&span);
	if (span.totals.losses.counts[PD_LOST_SAMPLES])
		pd_buf_printf(&span.out, PD_FILTERED_KEY " %" PRIu64 "\n",
			      span.read - span.written);
	if (!span.totals.losses.unfinished)
		pd_write_end(&span.out);
	pd_flush(&span.out);
	has_spans = report(&span, pd_input_name(input));
	status = pd_input_close(input);
	pd_pairs_release(&span.pairs);
	pd_slowest_release(&span.waiting);
	pd_events_release(&span.totals.events);
	pd_buf_release(&span.out);
	return status || !has_spans ? PD_EXIT_TROUBLE : span.written ? PD_EXIT_DONE : PD_EXIT_NO;
}
