#include "relay.h"

#include <poll.h>

#include "cli/output.h"
#include "text/columns.h"
#include "text/writer.h"

enum {
	MAX_HELD_BYTES = 32 << 20,
	MAX_HOLD_SECONDS = 30,
	RETRY_MILLISECONDS = 10,
};

/* The text of a held sample has only a dash for its stack. */
struct held_line {
	struct pd_cached_stack *stack; /* NULL for a comment */
	uint32_t len, event_id;
};

static void flush(struct relay *relay)
{
	if (relay->namer->settings->explain)
		relay->out.len = 0;
	pd_flush(&relay->out);
}

static void flush_if_full(struct relay *relay)
{
	if (relay->namer->settings->explain)
		relay->out.len = 0;
	pd_flush_if_full(&relay->out);
}

static void write_comment(struct relay *relay, struct pd_str line)
{
	pd_write_line(&relay->out, line);
	flush_if_full(relay);
}

static bool write_sample(struct relay *relay, const struct pd_sample *sample,
			 struct pd_cached_stack *stack, bool patient)
{
	bool written = namer_write(relay->namer, sample, stack, patient, &relay->out);

	flush_if_full(relay);
	return written;
}

static bool release_line(struct relay *relay, size_t *offset, bool patient)
{
	const char *at = relay->held.ptr + *offset;
	struct pd_sample sample = { 0 };
	struct held_line line;
	struct pd_error err;

	memcpy(&line, at, sizeof(line));
	sample.text = (struct pd_str){ at + sizeof(line), line.len };
	sample.event_id = line.event_id;
	if (!line.stack)
		write_comment(relay, sample.text);
	else if (pd_parse_stream_line(sample.text, &sample, &err) == 0 &&
		 !write_sample(relay, &sample,
			       pd_stack_cache_latest(&relay->namer->frames, line.stack), patient))
		return false;
	*offset += sizeof(line) + line.len;
	return true;
}

static void release(struct relay *relay, bool patient)
{
	struct pd_buf *held = &relay->held;
	size_t released = 0;

	while (released < held->len && release_line(relay, &released, patient))
		;
	if (!released)
		return;
	held->len -= released;
	memmove(held->ptr, held->ptr + released, held->len);
	relay->held_since = time(NULL);
	if (!held->len)
		pd_buf_release(held);
}

/* The line is what comes before and after the stack. */
static void hold(struct relay *relay, struct held_line line, struct pd_str before,
		 struct pd_str after)
{
	if (!relay->held.len)
		relay->held_since = time(NULL);
	line.len = (uint32_t)(before.len + (line.stack ? 1 : 0) + after.len);
	pd_buf_add(&relay->held, &line, sizeof(line));
	pd_buf_add_str(&relay->held, before);
	if (line.stack)
		pd_buf_add_char(&relay->held, '-');
	pd_buf_add_str(&relay->held, after);
	if (relay->held.len > MAX_HELD_BYTES)
		release(relay, false);
}

void relay_sample(struct relay *relay, const struct pd_sample *sample)
{
	struct pd_str text = sample->text, raw = sample->stack;
	struct pd_cached_stack *stack;

	if (pd_stack_cache_needs_trim(&relay->namer->frames)) {
		release(relay, false);
		pd_stack_cache_trim(&relay->namer->frames);
	}
	stack = namer_stack_of(relay->namer, sample);
	if (!relay->held.len && write_sample(relay, sample, stack, true))
		return;
	namer_prepare(relay->namer, stack);
	hold(relay, (struct held_line){ .stack = stack, .event_id = sample->event_id },
	     pd_str_between(text.ptr, raw.ptr),
	     pd_str_between(raw.ptr + raw.len, text.ptr + text.len));
}

void relay_comment(struct relay *relay, struct pd_str line)
{
	if (relay->held.len)
		hold(relay, (struct held_line){ 0 }, line, PD_STR(""));
	else
		write_comment(relay, line);
}

static bool has_input(int fd, int milliseconds)
{
	struct pollfd input = { .fd = fd, .events = POLLIN };

	return poll(&input, 1, milliseconds) != 0;
}

void relay_before_read(struct relay *relay, int fd)
{
	do {
		namer_refresh(relay->namer);
		release(relay, time(NULL) - relay->held_since < MAX_HOLD_SECONDS);
		flush(relay);
	} while (relay->held.len && !has_input(fd, RETRY_MILLISECONDS));
}

void relay_finish(struct relay *relay)
{
	namer_refresh(relay->namer);
	release(relay, false);
	flush(relay);
}
