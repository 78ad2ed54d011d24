#include "text/reader.h"

#include "text/columns.h"
#include "text/script/extras.h"
#include "text/script/samples.h"
#include "text/writer.h"

enum {
	MAX_EVENTS = 1 << 16,
	MAX_REPORTED_LINES = 100,
	LOOK_AHEAD_BYTES = 4 << 20,
	MAX_HEADER_BYTES = 1 << 20
};

/* The steps of reading give 1 for a sample, 0 to read on, or -1. */
struct pd_reader {
	const char *name;
	struct pd_reader_options options;
	struct pd_totals *totals;
	pd_warn_fn warn;
	struct pd_lines lines;
	struct pd_script script;
	enum pd_format format;
	bool format_known, ended;
	bool has_orphans;	 /* frames came before any sample's header */
	struct pd_losses losses; /* of this file */
	size_t skipped_lines;
	size_t doubtful_line;		   /* the first that starts with '#' and ends in a count */
	bool doubt_is_stack;		   /* how that was read */
	size_t stream_starts, stream_ends; /* counted, not paired, because sort moves them about */
	struct pd_buf header; /* the latest stream's metadata, up to its first sample */
	struct pd_str echo;   /* the part of that which has yet to come back after a diversion */
	bool past_header;
	struct pd_str last_event;
	uint32_t last_event_id;
};

struct pd_reader *pd_reader_open(int fd, const char *name, const struct pd_reader_options *options,
				 struct pd_totals *totals, pd_warn_fn warn)
{
	struct pd_reader *reader = pd_alloc(1, sizeof(*reader));

	*reader = (struct pd_reader){ name,
				      *options,
				      totals,
				      warn,
				      .lines = { fd, options->before_read,
						 .context = options->context },
				      .script.stacks.style = options->script_style };
	return reader;
}

static int skip(struct pd_reader *reader, size_t line, const char *why)
{
	reader->totals->losses.damaged = true;
	if (++reader->skipped_lines <= MAX_REPORTED_LINES)
		reader->warn("%s:%zu: %s; the line is left out", reader->name, line, why);
	return 0;
}

static int fail(const struct pd_reader *reader, size_t line, const char *why, struct pd_error *err)
{
	return pd_fail(err, "%s:%zu: %s", reader->name, line, why);
}

/* What to do with a file that starts like this, if it is no text profile. */
static const char *advice_for_other_file(struct pd_str start)
{
	static const struct {
		const char *magic, *advice;
	} kinds[] = {
		{ "\x1f\x8b", "this is gzip data; pass it through zcat first" },
		{ "\xff\xfe", "this is UTF-16 text; pass it through iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "this is UTF-16 text; pass it through iconv -f UTF-16 -t UTF-8" },
		{ "\177ELF", "this is a program, not a profile; record it with pd-record" },
		{ "<?xml version",
		  "this is a drawing, not a profile; give the input of pd-flame instead" },
		{ "<!DOCTYPE html",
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

static void add_loss(struct pd_reader *reader, enum pd_loss kind, uint64_t count)
{
	pd_losses_add(&reader->losses, kind, count);
	pd_losses_add(&reader->totals->losses, kind, count);
}

static bool has_count(struct pd_str line, const char *key, uint64_t *count)
{
	return pd_str_skip(&line, key) && pd_str_to_u64(pd_str_trim(line), count);
}

static bool is_count(struct pd_str line)
{
	uint64_t count;
	bool found = has_count(line, PD_FILTERED_KEY, &count);

	for (enum pd_loss kind = 0; kind < PD_LOSS_KINDS; kind++)
		found = found || has_count(line, pd_loss_key(kind), &count);
	return found;
}

static void read_counts(struct pd_reader *reader, struct pd_str line)
{
	uint64_t count;

	for (enum pd_loss kind = 0; kind < PD_LOSS_KINDS; kind++)
		if (has_count(line, pd_loss_key(kind), &count))
			add_loss(reader, kind, count);
	if (has_count(line, PD_FILTERED_KEY, &count)) {
		reader->losses.kept += count;
		reader->totals->losses.kept += count;
	}
}

static int declare_event(struct pd_reader *reader, struct pd_str text, struct pd_error *err)
{
	const char *blank = memrchr(text.ptr, ' ', text.len);
	struct pd_events *events = &reader->totals->events;

	if (!blank)
		pd_events_add(events, text);
	else if (pd_events_declare(events, pd_str_trim(pd_str_between(text.ptr, blank)),
				   pd_str_between(blank + 1, text.ptr + text.len), err) < 0)
		return fail(reader, reader->lines.consumed, err->text, err);
	return 0;
}

/* In folded text, "#1_worker;main 5" is a stack and "# main;f 5" a comment. "#1_worker 5" could be
 * either, and is taken as a comment. The user hears of the first line that was open to doubt. */
static bool is_stack(struct pd_reader *reader, struct pd_str line)
{
	struct pd_sample sample;
	struct pd_error err;
	bool has_callee;

	if (line.len < 2 || line.ptr[1] == ' ' || line.ptr[1] == '\t' ||
	    pd_parse_folded_line(line, &sample, &err) < 0)
		return false;
	has_callee = memchr(sample.stack.ptr, ';', sample.stack.len);
	if (!reader->doubtful_line &&
	    (has_callee || !memchr(sample.stack.ptr, ' ', sample.stack.len))) {
		reader->doubtful_line = reader->lines.consumed + 1;
		reader->doubt_is_stack = has_callee;
	}
	return has_callee;
}

/* A line that starts with '#' may be a sample, of a thread whose name does. */
static bool is_comment(struct pd_reader *reader, struct pd_str line)
{
	bool open = !reader->format_known;
	uint64_t version = 0;

	if ((!open && reader->format == PD_FORMAT_STREAM) || has_count(line, "#pd", &version) ||
	    pd_str_starts(line, "#command ") || is_count(line))
		return true;
	if ((open || reader->format == PD_FORMAT_FOLDED) && is_stack(reader, line))
		return false;
	return !((open || reader->format == PD_FORMAT_SCRIPT) &&
		 pd_script_is_no_comment(&reader->lines));
}

/* False for a line that has been read before, and now returns from another program. */
static bool note_header(struct pd_reader *reader, struct pd_str line, bool starts_stream)
{
	struct pd_str rest = reader->echo, expected;

	if (pd_str_split(&rest, '\n', &expected) && pd_str_equal(line, expected)) {
		reader->echo = rest;
		return false;
	}
	if (!reader->options.stop_at_raw)
		return true;
	if (starts_stream) {
		reader->header.len = 0;
		reader->past_header = false;
	}
	if (!reader->past_header && reader->header.len < MAX_HEADER_BYTES)
		pd_write_line(&reader->header, line);
	return true;
}

static int read_comment(struct pd_reader *reader, struct pd_str line, struct pd_error *err)
{
	struct pd_str rest = line;
	uint64_t version = 0;
	bool starts_stream = has_count(line, "#pd", &version);

	if (!note_header(reader, line, starts_stream))
		return 0;
	read_counts(reader, line);
	if (starts_stream) {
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
		   reader->totals->events.all.count < MAX_EVENTS &&
		   declare_event(reader, rest, err) < 0) {
		return -1;
	}
	if (reader->options.on_comment)
		reader->options.on_comment(reader->options.context, line);
	return 0;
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

static uint32_t count_of(const struct pd_sample *sample)
{
	struct pd_str text;
	uint64_t count;

	if (!sample->fields.len || !pd_sample_field(sample, PD_MERGED_SAMPLES, &text))
		return 1;
	return pd_str_to_u64(text, &count) && count <= UINT32_MAX ? (uint32_t)count : 0;
}

static int accept_sample(struct pd_reader *reader, struct pd_sample *sample, struct pd_error *err)
{
	struct pd_totals *totals = reader->totals;
	struct pd_text_event *event;

	sample->count = count_of(sample);
	if (!sample->count)
		return skip(reader, sample->line,
			    PD_MERGED_SAMPLES " is not a number from 1 to 2^32 - 1");
	if (sample->unweighted)
		sample->weight *= sample->count;
	if (is_too_deep(sample->stack))
		return skip(reader, sample->line, "the stack passes the limit of 1048576 frames");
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
	totals->losses.kept += sample->count;
	reader->losses.kept += sample->count;
	reader->past_header = true;
	event = &totals->events.all.items[reader->last_event_id];
	if (!event->unit && event->is_clock && sample->weight != sample->count * PD_WEIGHT_ONE)
		event->unit = "nanoseconds";
	sample->event_id = reader->last_event_id;
	sample->format = reader->format;
	return 1;
}

static int read_script(struct pd_reader *reader, struct pd_sample *sample, struct pd_error *err)
{
	int got = pd_script_read(&reader->script, &reader->lines, sample, err);

	if (got < 0)
		return skip(reader, sample->line, err->text);
	if (reader->script.lost)
		add_loss(reader, PD_LOST_SAMPLES, reader->script.lost);
	reader->script.lost = 0;
	/* A sample that a failure interrupted has lost its root. */
	return got && !reader->lines.failed ? accept_sample(reader, sample, err) : 0;
}

static int read_one_line_sample(struct pd_reader *reader, const struct pd_line *line,
				struct pd_sample *sample, struct pd_error *err)
{
	struct pd_error why;
	int result;

	sample->text = pd_str_trim(line->text);
	result = reader->format == PD_FORMAT_STREAM
			 ? pd_parse_stream_line(sample->text, sample, &why)
			 : pd_parse_folded_line(sample->text, sample, &why);
	if (result == 0 && reader->options.stop_at_raw && reader->format == PD_FORMAT_STREAM &&
	    pd_sample_is_raw(sample))
		return PD_AT_RAW;
	pd_lines_consume(&reader->lines, line->next, 1);
	sample->line = reader->lines.consumed;
	/* What is left of an offset or a name would give a wrong name. */
	if (!line->terminated && reader->stream_starts > reader->stream_ends)
		result = pd_fail(&why, "the stream is cut off in this line");
	return result < 0 ? skip(reader, sample->line, why.text)
			  : accept_sample(reader, sample, err);
}

static int detect_format(struct pd_reader *reader, struct pd_line *line, struct pd_error *err)
{
	struct pd_str text = pd_str_trim(line->text);
	struct pd_sample sample;
	bool stream = pd_parse_stream_line(text, &sample, err) == 0;
	bool folded = pd_parse_folded_line(text, &sample, err) == 0 && !reader->has_orphans &&
		      !pd_script_is_trailing_line(line->text);
	bool binary = memchr(text.ptr, '\0', text.len);
	struct pd_script_frame frame;
	bool orphan = *line->text.ptr == '\t' && pd_script_frame_parse(text, &frame);
	bool script = !stream && pd_script_recognize(&reader->lines, reader->has_orphans);

	if (stream || script || folded) {
		reader->format = stream	  ? PD_FORMAT_STREAM
				 : script ? PD_FORMAT_SCRIPT
					  : PD_FORMAT_FOLDED;
		reader->format_known = true;
		return 0;
	}
	pd_lines_consume(&reader->lines, line->next, 1);
	if (binary)
		return fail(reader, reader->lines.consumed, "this is binary data, not a profile",
			    err);
	reader->has_orphans |= orphan;
	if (orphan)
		return skip(
			reader, reader->lines.consumed,
			"this frame has no sample's header above it; give perf script the field comm");
	return skip(reader, reader->lines.consumed,
		    "this is not a sample with eight tab-separated columns, a folded stack with a "
		    "count at its end, or perf script text with the fields comm, ip and sym");
}

static int read_end(struct pd_reader *reader, struct pd_error *err)
{
	if (reader->lines.failed)
		return fail(reader, reader->lines.consumed + 1, reader->lines.failure.text, err);
	reader->ended = true;
	reader->losses.unfinished = reader->stream_starts > reader->stream_ends;
	reader->totals->losses.unfinished |= reader->losses.unfinished;
	return 0;
}

static bool is_recording(struct pd_str head)
{
	return pd_str_starts(head, "PERFILE2") || pd_str_starts(head, "2ELIFREP");
}

static int step(struct pd_reader *reader, struct pd_sample *sample, struct pd_error *err)
{
	struct pd_line line;
	struct pd_str text;

	if (!reader->lines.begun && is_recording(pd_lines_head(&reader->lines)))
		return reader->options.stop_at_recording
			       ? PD_AT_RECORDING
			       : fail(reader, 1, "this is perf.data, not text", err);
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
		bool comment = text.len && is_comment(reader, text);

		/* Looking ahead may have moved the line. */
		if (!pd_lines_peek(&reader->lines, 0, &line))
			return 0;
		if (comment || !text.len) {
			pd_lines_consume(&reader->lines, line.next, 1);
			return comment ? read_comment(reader, pd_str_trim(line.text), err) : 0;
		}
	}
	if (!reader->format_known)
		return detect_format(reader, &line, err);
	if (reader->format == PD_FORMAT_SCRIPT)
		return read_script(reader, sample, err);
	return read_one_line_sample(reader, &line, sample, err);
}

int pd_reader_next(struct pd_reader *reader, struct pd_sample *sample, struct pd_error *err)
{
	int got = 0;

	while (!got && !reader->ended)
		got = step(reader, sample, err);
	reader->totals->losses.damaged |= got < 0;
	return got;
}

struct pd_unread pd_reader_unread(struct pd_reader *reader)
{
	return (struct pd_unread){ pd_buf_str(&reader->header), &reader->lines,
				   !reader->losses.kept && !reader->skipped_lines &&
					   reader->stream_starts <= 1 };
}

void pd_reader_divert(struct pd_reader *reader, int fd)
{
	size_t consumed = reader->lines.consumed;

	reader->echo = pd_buf_str(&reader->header);
	for (size_t i = 0; i < reader->echo.len; i++)
		consumed -= reader->echo.ptr[i] == '\n';
	reader->options.stop_at_recording = reader->options.stop_at_raw = false;
	pd_lines_release(&reader->lines);
	reader->lines = (struct pd_lines){ fd, reader->options.before_read, reader->options.context,
					   .consumed = consumed };
}

bool pd_reader_event_follows(struct pd_reader *reader, const char *event)
{
	char *column = pd_format(" %s:", event);
	struct pd_line line = { 0 };
	const char *found = NULL;

	while (!found && line.next < LOOK_AHEAD_BYTES &&
	       pd_lines_peek(&reader->lines, line.next, &line)) {
		found = memmem(line.text.ptr, line.text.len, column, strlen(column));
		if (found && found + strlen(column) < line.text.ptr + line.text.len &&
		    found[strlen(column)] != ' ')
			found = NULL;
	}
	free(column);
	return found;
}

void pd_reader_close(struct pd_reader *reader)
{
	if (reader->skipped_lines > MAX_REPORTED_LINES)
		reader->warn("%s: %zu more lines are left out", reader->name,
			     reader->skipped_lines - MAX_REPORTED_LINES);
	if (reader->doubtful_line && reader->format == PD_FORMAT_FOLDED)
		reader->warn(
			reader->doubt_is_stack
				? "%s:%zu: read as the stack of a command that starts with #; a comment has a blank after the #"
				: "%s:%zu: read as a comment; if it is a stack, put _ before the #",
			reader->name, reader->doubtful_line);
	pd_losses_warn(&reader->losses, reader->name, reader->warn);
	pd_script_release(&reader->script);
	pd_buf_release(&reader->header);
	pd_lines_release(&reader->lines);
	free(reader);
}
