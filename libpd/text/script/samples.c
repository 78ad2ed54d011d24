#include "text/script/samples.h"

#include <ctype.h>

#include "text/columns.h"
#include "text/escape.h"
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

bool pd_script_recognize(struct pd_lines *lines)
{
	struct pd_script_header header;
	struct pd_sample folded;
	struct pd_error err;
	struct pd_line line;

	if (!pd_lines_peek(lines, 0, &line))
		return false;
	if (pd_script_header_parse(line.text, &header) &&
	    (pd_parse_folded_line(pd_str_trim(line.text), &folded, &err) ||
	     (header.time.len && !memchr(header.comm.ptr, ';', header.comm.len))))
		return true;
	/* "java 1234" is a header, not a folded stack, if a frame follows. */
	return pd_lines_peek(lines, line.next, &line) && is_indented_frame(line.text) &&
	       pd_parse_folded_line(pd_str_trim(line.text), &folded, &err);
}

static void add_column(struct pd_buf *out, struct pd_str value,
		       void (*add)(struct pd_buf *out, struct pd_str value))
{
	add(out, value.len ? value : PD_STR("-"));
	pd_buf_add_char(out, '\t');
}

/* Copy what the header says, because reading the frames may move it. */
static void keep_header(struct pd_script *script, const struct pd_script_header *header)
{
	struct pd_str rest = pd_str_trim(header->rest);
	struct pd_buf *columns = &script->columns;
	struct pd_script_frame frame;

	script->is_sample = !is_other_record(rest) && !is_other_record(header->event) &&
			    !is_other_record(header->comm);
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
	if (rest.len && pd_script_frame_find(header->rest, &frame)) {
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
	certain = pd_script_header_parse(line.text, &header);
	keep_header(script, &header);
	if (!certain && script->is_sample &&
	    (is_indented_frame(line.text) || !pd_lines_peek(lines, line.next, &next) ||
	     !is_indented_frame(next.text))) {
		pd_lines_consume(lines, line.next, 1);
		return false;
	}
	script->bytes = line.next;
	script->line_count = 1;
	return true;
}

/* What -F +srcline puts under a frame: "  file.c:12", "  libc.so.6[7f01]" or "  ??:0". */
static bool is_source_line(struct pd_str line)
{
	return pd_str_skip(&line, "  ") && line.len && !isblank((unsigned char)*line.ptr) &&
	       (pd_str_ends(line, " (inlined)") || pd_str_ends(line, "]") ||
		(memchr(line.ptr, ':', line.len) &&
		 isdigit((unsigned char)line.ptr[line.len - 1])));
}

/* Read to the end of the sample. False at a line that makes no sense, having passed it. */
static bool read_frames(struct pd_script *script, struct pd_lines *lines)
{
	struct pd_script_header header;
	struct pd_line line;

	while (pd_lines_peek(lines, script->bytes, &line) && line.text.len) {
		bool tabbed = *line.text.ptr == '\t', comment = *line.text.ptr == '#';

		if (!tabbed && !comment && pd_script_header_parse(line.text, &header))
			break;
		script->bytes = line.next;
		script->line_count++;
		if (comment || (!tabbed && is_source_line(line.text)))
			continue;
		if (!pd_script_stacks_add_line(&script->stacks, line.text) &&
		    *pd_str_trim(line.text).ptr != '#' && !is_other_record(line.text))
			return false;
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

	if ((!script->line_count && !begin_sample(script, lines)) ||
	    !read_stack(script, lines, &stack)) {
		sample->line = lines->consumed + script->line_count;
		return pd_fail(
			err,
			"this is neither the header of a perf script sample nor a frame under one");
	}
	fill_sample(script, lines, sample);
	sample->stack = stack.text.len ? stack.text : pd_buf_str(&script->own_frame);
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
