#include "text/script/samples.h"

#include <ctype.h>

#include "text/columns.h"
#include "text/escape.h"
#include "text/events.h"
#include "text/script/extras.h"
#include "text/script/header.h"

static bool is_indented_frame(struct pd_str line)
{
	struct pd_script_frame frame;

	return line.len && isblank((unsigned char)*line.ptr) && pd_script_frame_parse(line, &frame);
}

/* What perf's --show-mmap-events and its like print. */
static bool is_other_record(struct pd_str text)
{
	return pd_str_starts(text, "PERF_RECORD_");
}

static bool parse_header(const struct pd_line *line, struct pd_script_header *header)
{
	struct pd_str text = { line->text.ptr, line->text.len + line->blanks }, rest = text, word;

	/* machine_pid and vcpu */
	while ((pd_str_skip(&rest, "VM:") || pd_str_skip(&rest, "VCPU:")) && rest.len > 5 &&
	       (rest = pd_str_trim(rest), pd_str_split(&rest, ' ', &word)) && rest.ptr &&
	       word.len && isdigit((unsigned char)*word.ptr))
		text = rest = pd_str_between(rest.ptr, text.ptr + text.len);
	return pd_script_header_parse(text, header);
}

/* Whether a line with no time and no event is a sample all the same: one with no call chain. */
static bool ends_in_symbol(const struct pd_script_header *header)
{
	struct pd_script_frame frame;

	return header->rest.len && pd_script_frame_find(header->rest, &frame) && frame.symbol.len;
}

static bool is_before_frame(struct pd_lines *lines, const struct pd_line *line)
{
	struct pd_sample folded;
	struct pd_error err;
	struct pd_line next;

	return pd_lines_peek(lines, line->next, &next) && is_indented_frame(next.text) &&
	       pd_parse_folded_line(pd_str_trim(next.text), &folded, &err) < 0;
}

/* Whether the line has only columns, such as the "             app  1234" of -F comm,tid. */
static bool is_padded_header(struct pd_str line, const struct pd_script_header *header)
{
	if (!header->comm.len)
		return header->period.len || header->cpu.len ||
		       (header->tid.len && header->rest.len);
	return *line.ptr == ' ' &&
	       header->comm.ptr + header->comm.len == line.ptr + PD_SCRIPT_COLUMN &&
	       !memchr(line.ptr, ';', line.len);
}

bool pd_script_recognize(struct pd_lines *lines, bool only_if_sure)
{
	struct pd_script_header header;
	struct pd_sample folded;
	struct pd_error err;
	struct pd_line line;

	if (!pd_lines_peek(lines, 0, &line))
		return false;
	if (parse_header(&line, &header) &&
	    (pd_parse_folded_line(pd_str_trim(line.text), &folded, &err) < 0 ||
	     (header.time.len && !memchr(header.comm.ptr, ';', header.comm.len))))
		return true;
	if (only_if_sure || (*line.text.ptr == '\t' && is_indented_frame(line.text)))
		return false;
	/* "java 1234" is a header, not a folded stack, if a frame follows. */
	return (header.comm.len <= PD_MAX_COMM_BYTES && ends_in_symbol(&header)) ||
	       is_padded_header(line.text, &header) ||
	       (header.comm.len + header.tid.len && is_before_frame(lines, &line));
}

/* perf's own comments, and people's, have no such time and no column for a symbol's address. */
static bool is_commented_header(const struct pd_line *line)
{
	struct pd_script_header header;

	parse_header(line, &header);
	return header.comm.len <= PD_MAX_COMM_BYTES &&
	       (header.time.len > 7 || (header.time.len && header.tid.len) ||
		ends_in_symbol(&header));
}

bool pd_script_is_no_comment(struct pd_lines *lines)
{
	struct pd_script_header header;
	struct pd_line line, next;

	pd_lines_peek(lines, 0, &line);
	parse_header(&line, &header);
	return is_commented_header(&line) ||
	       (header.comm.len <= PD_MAX_COMM_BYTES && pd_lines_peek(lines, line.next, &next) &&
		pd_str_starts(next.text, "\t") && is_before_frame(lines, &line));
}

static void add_column(struct pd_buf *out, struct pd_str value,
		       void (*add)(struct pd_buf *out, struct pd_str value))
{
	add(out, value.len ? value : PD_STR("-"));
	pd_buf_add_char(out, '\t');
}

/* For a page fault, addr and sym name the data. That column has one blank less before it than the
 * sampled address has. */
static struct pd_str without_fault_address(const struct pd_script_header *header)
{
	struct pd_str rest = header->rest;

	if (rest.len > PD_SCRIPT_COLUMN + 1 && rest.ptr[PD_SCRIPT_COLUMN] != ' ' &&
	    rest.ptr[PD_SCRIPT_COLUMN + 1] == ' ' && header->event.len &&
	    memmem(header->event.ptr, header->event.len, "faults", 6))
		return pd_str_between(rest.ptr + PD_SCRIPT_COLUMN + 1, rest.ptr + rest.len);
	return rest;
}

/* Copy what the header says, because reading the frames may move it. */
static void keep_header(struct pd_script *script, const struct pd_script_header *header,
			bool indented)
{
	struct pd_str rest = pd_str_trim(header->rest), lost = rest;
	struct pd_buf *columns = &script->columns;
	struct pd_script_frame frame;

	script->is_sample = !is_other_record(rest) && !is_other_record(header->event) &&
			    (header->comm.len <= PD_MAX_COMM_BYTES || header->time.len ||
			     !memmem(header->comm.ptr, header->comm.len, "PERF_RECORD_", 12));
	if (pd_str_skip(&lost, "PERF_RECORD_LOST lost "))
		pd_str_to_u64(lost, &script->lost);
	if (!script->stacks.has_symbols)
		script->is_tracepoint = pd_event_is_tracepoint(header->event);
	pd_script_stacks_begin(&script->stacks, pd_str_starts(header->comm, "java"));
	script->unweighted = !pd_weight_parse(header->period, &script->weight);
	if (script->unweighted || !script->weight)
		script->weight = PD_WEIGHT_ONE;
	columns->len = script->own_frame.len = 0;
	add_column(columns, header->time, pd_buf_add_str);
	add_column(columns, header->event, pd_escape);
	add_column(columns, header->comm, pd_escape);
	add_column(columns, header->pid, pd_buf_add_str);
	add_column(columns, header->tid, pd_buf_add_str);
	add_column(columns, header->cpu, pd_buf_add_str);
	/* perf pads the command unless a call chain follows, even an empty one. */
	if (rest.len && (indented || !script->has_chains) &&
	    pd_script_frame_find(without_fault_address(header), &frame)) {
		script->stacks.has_symbols |= frame.symbol.len > 0;
		pd_script_frame_add(&script->own_frame, &frame, script->stacks.in_java,
				    &script->stacks.style);
		rest = pd_str_trim(pd_str_between(rest.ptr, frame.address.ptr));
	}
	if (rest.len) {
		pd_buf_add_text(columns, "trace=");
		pd_escape(columns, rest);
	}
}

static bool begin_sample(struct pd_script *script, struct pd_lines *lines)
{
	struct pd_script_header header;
	struct pd_line line, next;
	bool certain;

	pd_lines_peek(lines, 0, &line);
	certain = parse_header(&line, &header);
	keep_header(script, &header, *line.text.ptr == ' ');
	script->stands_alone =
		!certain && *line.text.ptr != '\t' &&
		(((header.comm.len || !script->has_chains) && ends_in_symbol(&header)) ||
		 is_padded_header(line.text, &header));
	certain |= script->stands_alone;
	script->stands_alone |= script->own_frame.len > 0;
	if (!certain && script->is_sample &&
	    ((is_indented_frame(line.text) && !header.tid.len && !header.period.len) ||
	     !pd_lines_peek(lines, line.next, &next) || !is_indented_frame(next.text))) {
		pd_lines_consume(lines, line.next, 1);
		return false;
	}
	script->bytes = line.next;
	script->line_count = 1;
	return true;
}

static bool starts_next_sample(const struct pd_script *script, const struct pd_line *line)
{
	struct pd_script_header header;

	if (*line->text.ptr == '\t' || pd_script_is_listing_line(line->text))
		return false;
	if (*pd_str_trim(line->text).ptr == '#')
		return is_commented_header(line);
	if (parse_header(line, &header))
		return true;
	/* After any other header, such a line is a frame that is indented with spaces. */
	return script->stands_alone &&
	       (ends_in_symbol(&header) || is_padded_header(line->text, &header));
}

/* Under srcline, the word that marks an inlined frame comes on the line below it. */
static void mark_as_inlined(struct pd_script *script, struct pd_lines *lines, size_t offset)
{
	struct pd_buf text = { 0 };
	struct pd_line line;

	pd_lines_peek(lines, offset, &line);
	pd_buf_add_str(&text, line.text);
	pd_buf_add_text(&text, " (inlined)");
	script->stacks.frames.count--;
	if (!pd_script_stacks_add_line(&script->stacks, pd_buf_str(&text)))
		script->stacks.frames.count++;
	pd_buf_release(&text);
}

/* Read to the end of the sample. False at a line that makes no sense, having passed it. */
static bool read_frames(struct pd_script *script, struct pd_lines *lines)
{
	size_t last_frame = 0;
	struct pd_line line;

	while (pd_lines_peek(lines, script->bytes, &line) && line.text.len) {
		/* Nearly every line is a frame after one tab. */
		bool usual = *line.text.ptr == '\t' && line.text.ptr[1] != '\t';
		size_t offset = script->bytes;
		bool last = !usual && pd_script_is_trailing_line(line.text);

		if (!last && starts_next_sample(script, &line))
			break;
		script->bytes = line.next;
		script->line_count++;
		if (last)
			break;
		if (!usual && pd_script_is_source_line(line.text)) {
			if (last_frame && pd_str_ends(line.text, " (inlined)"))
				mark_as_inlined(script, lines, last_frame);
			last_frame = 0;
		} else if (*pd_str_trim(line.text).ptr != '#' && !is_other_record(line.text) &&
			   !pd_script_is_listing_line(line.text)) {
			if (!pd_script_stacks_add_line(&script->stacks, line.text))
				return false;
			last_frame = offset;
		}
	}
	return true;
}

/* The end of the frames, if they are as perf prints them: each after a tab, then a blank line. */
static size_t find_end_of_frames(struct pd_lines *lines, size_t offset)
{
	struct pd_line line;

	for (;; offset = line.next) {
		offset = pd_lines_pass_tabbed(lines, offset);
		if (!pd_lines_peek(lines, offset, &line) ||
		    (line.text.len && *line.text.ptr != '\t'))
			return 0;
		if (!line.text.len)
			return offset;
	}
}

/* Like read_frames, but lines that were seen before are looked up as a whole. */
static bool read_stack(struct pd_script *script, struct pd_lines *lines,
		       struct pd_script_stack *stack)
{
	size_t end = script->line_count == 1 ? find_end_of_frames(lines, script->bytes) : 0;
	const char *text = lines->text.ptr + lines->start;
	struct pd_script_stack *known = NULL;

	if (end)
		known = pd_script_stacks_place(&script->stacks,
					       pd_str_between(text + script->bytes, text + end));
	if (known && known->text.ptr) {
		*stack = *known;
		script->bytes = end;
		script->line_count = known->line_count;
		return true;
	}
	if (!read_frames(script, lines))
		return false;
	*stack = (struct pd_script_stack){ pd_script_stacks_finish(&script->stacks),
					   script->line_count };
	if (known && script->bytes == end)
		*known = *stack;
	return true;
}

static void fill_sample(struct pd_script *script, const struct pd_lines *lines,
			struct pd_sample *sample)
{
	struct pd_str *const columns[] = { &sample->time, &sample->event, &sample->comm,
					   &sample->pid,  &sample->tid,	  &sample->cpu };

	sample->text = (struct pd_str){ lines->text.ptr + lines->start, script->bytes };
	while (pd_str_ends(sample->text, "\n") || pd_str_ends(sample->text, "\r"))
		sample->text.len--;
	sample->line = lines->consumed + 1;
	sample->weight = script->weight;
	sample->unweighted = script->unweighted;
	sample->two_counts = false;
	sample->fields = pd_buf_str(&script->columns);
	for (size_t i = 0; i < PD_COUNT(columns); i++)
		pd_str_split(&sample->fields, '\t', columns[i]);
}

int pd_script_read(struct pd_script *script, struct pd_lines *lines, struct pd_sample *sample,
		   struct pd_error *err)
{
	struct pd_script_stack stack;
	struct pd_line line;

	if (!script->line_count && pd_lines_peek(lines, 0, &line) &&
	    pd_script_is_listing_line(line.text)) {
		pd_lines_consume(lines, line.next, 1);
		return 0;
	}
	if ((!script->line_count && !begin_sample(script, lines)) ||
	    !read_stack(script, lines, &stack)) {
		sample->line = lines->consumed + script->line_count;
		return pd_fail(
			err,
			"this is neither the header of a perf script sample nor a frame under one");
	}
	fill_sample(script, lines, sample);
	sample->stack = stack.text.len ? stack.text : pd_buf_str(&script->own_frame);
	script->has_chains |= stack.text.len > 0;
	sample->nameless = !script->stacks.has_symbols && !script->is_tracepoint;
	pd_lines_consume(lines, script->bytes, script->line_count);
	script->line_count = 0;
	return script->is_sample;
}

void pd_script_release(struct pd_script *script)
{
	pd_script_stacks_release(&script->stacks);
	pd_buf_release(&script->columns);
	pd_buf_release(&script->own_frame);
}
