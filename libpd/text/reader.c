#include "text/reader.h"

#include "text/columns.h"
#include "text/script/samples.h"

enum {
	MAX_EVENTS = 1 << 16
};

struct pd_reader {
	const char *name;
	struct pd_reader_options options;
	struct pd_reader_totals *totals;
	struct pd_lines lines;
	struct pd_script script;
	enum pd_format format;
	bool format_known;
	/* Counted, not paired, because sort moves them about. */
	size_t stream_starts, stream_ends;
	struct pd_str last_event;
	uint32_t last_event_id;
};

/* Nothing to hand to the caller yet. */
#define READ_ON ((enum pd_read)(PD_READ_FAILED + 1))

struct pd_reader *pd_reader_open(int fd, const char *name, const struct pd_reader_options *options,
				 struct pd_reader_totals *totals)
{
	struct pd_reader *reader = pd_alloc(1, sizeof(*reader));

	reader->name = name;
	reader->options = *options;
	reader->totals = totals;
	reader->lines.fd = fd;
	reader->lines.before_read = options->before_read;
	reader->lines.context = options->context;
	reader->script.stacks.style = options->script_style;
	return reader;
}

static enum pd_read skip(const struct pd_reader *reader, size_t line, const char *why,
			 struct pd_error *err)
{
	pd_error_set(err, 0, "%s:%zu: %s; the line is left out", reader->name, line, why);
	return PD_READ_SKIPPED;
}

static enum pd_read fail(const struct pd_reader *reader, size_t line, const char *why,
			 struct pd_error *err)
{
	pd_error_set(err, 0, "%s:%zu: %s", reader->name, line, why);
	return PD_READ_FAILED;
}

/* What to do with a file that starts like this, if it is no text profile. */
static const char *advice_for_other_file(struct pd_str start)
{
	static const struct {
		const char *magic, *advice;
	} kinds[] = {
		{ "PERFILE2", "this is perf.data; pass it through pd-decode | pd-symbolize first" },
		{ "2ELIFREP", "this is perf.data; pass it through pd-decode | pd-symbolize first" },
		{ "\x1f\x8b", "this is gzip data; pass it through zcat first" },
		{ "\xff\xfe", "this is UTF-16 text; pass it through iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "this is UTF-16 text; pass it through iconv -f UTF-16 -t UTF-8" },
		{ "\177ELF", "this is a program, not a profile; record it with pd-record" },
		{ "<?xml", "this is a drawing, not a profile; give the input of pd-flame instead" },
		{ "<!DOCTYPE",
		  "this is a page, not a profile; give the input of pd-flame instead" },
	};

	for (size_t i = 0; i < PD_COUNT(kinds); i++)
		if (pd_str_starts(start, kinds[i].magic))
			return kinds[i].advice;
	return NULL;
}

/* Such a file is one long line, which would pass for a comment or a single stack. */
static bool has_bare_carriage_returns(const struct pd_line *line)
{
	return !line->terminated && memchr(line->text.ptr, '\r', line->text.len);
}

static enum pd_read read_comment(struct pd_reader *reader, struct pd_str line, struct pd_error *err)
{
	struct pd_str rest = line;
	uint64_t version;

	if (pd_str_skip(&rest, "#pd") && pd_str_to_u64(pd_str_trim(rest), &version)) {
		if (version != 1)
			return fail(reader, reader->lines.consumed,
				    "this stream has a newer format than version 1; upgrade pd",
				    err);
		reader->stream_starts++;
		if (!reader->format_known)
			reader->format = PD_FORMAT_STREAM;
		reader->format_known = true;
	} else if (pd_str_is(line, "#end")) {
		reader->stream_ends++;
	} else if (reader->stream_starts && pd_str_skip(&rest, "#event ") &&
		   reader->totals->events.all.count < MAX_EVENTS) {
		const char *gap = memrchr(rest.ptr, ' ', rest.len);

		if (gap)
			pd_events_declare(&reader->totals->events,
					  pd_str_trim(pd_str_between(rest.ptr, gap)),
					  pd_str_between(gap + 1, rest.ptr + rest.len));
		else
			pd_events_add(&reader->totals->events, rest);
	}
	if (reader->options.on_comment)
		reader->options.on_comment(reader->options.context, line);
	return READ_ON;
}

static bool is_too_deep(struct pd_str stack)
{
	size_t depth = 0;
	struct pd_str frame;

	if (stack.len < PD_MAX_STACK_DEPTH)
		return false;
	while (pd_str_split(&stack, ';', &frame))
		depth++;
	return depth > PD_MAX_STACK_DEPTH;
}

static enum pd_read accept_sample(struct pd_reader *reader, struct pd_sample *sample,
				  struct pd_error *err)
{
	struct pd_reader_totals *totals = reader->totals;

	if (is_too_deep(sample->stack))
		return skip(reader, sample->line, "the stack passes the limit of 1048576 frames",
			    err);
	if (sample->weight > PD_WEIGHT_MAX - totals->weight)
		return fail(reader, sample->line,
			    "the total weight passes the limit of 2^64 - 1; the rest is left out",
			    err);
	if (!reader->last_event.ptr || !pd_str_equal(sample->event, reader->last_event)) {
		struct pd_strings *spellings = &totals->events.spellings;

		if (totals->events.all.count >= MAX_EVENTS &&
		    pd_strings_find(spellings, sample->event) == PD_NO_ID)
			return fail(reader, sample->line, "the events pass the limit of 65536",
				    err);
		reader->last_event_id = pd_events_add(&totals->events, sample->event);
		reader->last_event =
			spellings->keys.items[pd_strings_find(spellings, sample->event)];
	}
	totals->weight += sample->weight;
	totals->events.all.items[reader->last_event_id].samples++;
	sample->event_id = reader->last_event_id;
	sample->format = reader->format;
	return PD_READ_SAMPLE;
}

static enum pd_read read_script(struct pd_reader *reader, struct pd_sample *sample,
				struct pd_error *err)
{
	enum pd_script_result result = pd_script_read(&reader->script, &reader->lines, sample);

	if (result == PD_SCRIPT_BAD_LINE)
		return skip(
			reader, sample->line,
			"this is neither the header of a perf script sample nor a frame under one",
			err);
	/* A sample that a failure interrupted has lost its root. */
	if (result == PD_SCRIPT_NOTHING || reader->lines.failed)
		return READ_ON;
	return accept_sample(reader, sample, err);
}

static enum pd_read read_one_line_sample(struct pd_reader *reader, const struct pd_line *line,
					 struct pd_sample *sample, struct pd_error *err)
{
	struct pd_error why;
	int result;

	sample->stack_digest = 0;
	sample->text = pd_str_trim(line->text);
	result = reader->format == PD_FORMAT_STREAM
			 ? pd_parse_stream_line(sample->text, sample, &why)
			 : pd_parse_folded_line(sample->text, sample, &why);
	pd_lines_consume(&reader->lines, line->next, 1);
	sample->line = reader->lines.consumed;
	/* What is left of an offset or a name would give a wrong name. */
	if (!line->terminated && reader->stream_starts > reader->stream_ends)
		result = pd_fail(&why, "the stream is cut off in this line");
	return result < 0 ? skip(reader, sample->line, why.text, err)
			  : accept_sample(reader, sample, err);
}

static enum pd_read detect_format(struct pd_reader *reader, struct pd_line *line,
				  struct pd_error *err)
{
	struct pd_str text = pd_str_trim(line->text);
	struct pd_sample sample;
	bool stream = !pd_parse_stream_line(text, &sample, err);
	bool folded = !pd_parse_folded_line(text, &sample, err);
	bool binary = memchr(text.ptr, '\0', text.len);
	bool script = !stream && pd_script_recognize(&reader->lines);

	if (stream || script || folded) {
		reader->format = stream	  ? PD_FORMAT_STREAM
				 : script ? PD_FORMAT_SCRIPT
					  : PD_FORMAT_FOLDED;
		reader->format_known = true;
		return READ_ON;
	}
	pd_lines_consume(&reader->lines, line->next, 1);
	if (binary)
		return fail(reader, reader->lines.consumed, "this is binary data, not a profile",
			    err);
	return skip(reader, reader->lines.consumed,
		    "this is not a sample with eight tab-separated columns, a folded stack with a "
		    "count at its end, or perf script text",
		    err);
}

static enum pd_read read_end(struct pd_reader *reader, struct pd_error *err)
{
	if (reader->lines.failed)
		return fail(reader, reader->lines.consumed + 1, reader->lines.failure.text, err);
	if (reader->stream_starts <= reader->stream_ends)
		return PD_READ_END;
	reader->stream_ends = reader->stream_starts;
	pd_error_set(err, 0, "%s: the stream has no #end line, so the profile may be incomplete",
		     reader->name);
	return PD_READ_NOTICE;
}

static enum pd_read step(struct pd_reader *reader, struct pd_sample *sample, struct pd_error *err)
{
	struct pd_line line;
	struct pd_str text;

	if (reader->script.line_count)
		return read_script(reader, sample, err);
	if (reader->lines.failed || !pd_lines_peek(&reader->lines, 0, &line))
		return read_end(reader, err);
	text = pd_str_trim(line.text);
	if (!reader->lines.consumed && advice_for_other_file(text))
		return fail(reader, 1, advice_for_other_file(text), err);
	if (!reader->lines.consumed && has_bare_carriage_returns(&line))
		return fail(
			reader, 1,
			"the lines end in bare carriage returns; pass them through tr '\\r' '\\n'",
			err);
	if (!text.len || *text.ptr == '#') {
		pd_lines_consume(&reader->lines, line.next, 1);
		return text.len ? read_comment(reader, text, err) : READ_ON;
	}
	if (!reader->format_known)
		return detect_format(reader, &line, err);
	if (reader->format == PD_FORMAT_SCRIPT)
		return read_script(reader, sample, err);
	return read_one_line_sample(reader, &line, sample, err);
}

enum pd_read pd_reader_next(struct pd_reader *reader, struct pd_sample *sample,
			    struct pd_error *err)
{
	enum pd_read result;

	while ((result = step(reader, sample, err)) == READ_ON)
		;
	return result;
}

void pd_reader_close(struct pd_reader *reader)
{
	pd_script_release(&reader->script);
	pd_lines_release(&reader->lines);
	free(reader);
}
