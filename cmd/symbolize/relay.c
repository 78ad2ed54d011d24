#include "relay.h"

#include <poll.h>

#include "cli/output.h"
#include "text/columns.h"

enum {
	MOST_HELD_BYTES = 32 << 20,
	LONGEST_HOLD_SECONDS = 30,
	RETRY_MILLISECONDS = 10,
};

struct held_line {
	uint32_t len;
	uint32_t event_id; /* PD_NO_ID for a comment */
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
	pd_buf_add_str(&relay->out, line);
	pd_buf_add_char(&relay->out, '\n');
	flush_if_full(relay);
}

static bool write_sample(struct relay *relay, const struct pd_sample *sample, bool patient)
{
	bool written = namer_write(relay->namer, sample, patient, &relay->out);

	flush_if_full(relay);
	return written;
}

static bool release_line(struct relay *relay, bool patient)
{
	const char *at = relay->held.ptr + relay->released;
	struct pd_sample sample = { 0 };
	struct held_line line;

	memcpy(&line, at, sizeof(line));
	sample.text = (struct pd_str){ at + sizeof(line), line.len };
	sample.event_id = line.event_id;
	if (line.event_id == PD_NO_ID)
		write_comment(relay, sample.text);
	else if (!pd_parse_stream_line(sample.text, &sample) &&
		 !write_sample(relay, &sample, patient))
		return false;
	relay->released += sizeof(line) + line.len;
	return true;
}

static void release(struct relay *relay, bool patient)
{
	while (relay->released < relay->held.len)
		if (!release_line(relay, patient))
			return;
	pd_buf_release(&relay->held);
	relay->released = 0;
}

static void hold(struct relay *relay, struct pd_str text, uint32_t event_id)
{
	struct held_line line = { (uint32_t)text.len, event_id };

	if (!relay->held.len)
		relay->held_since = time(NULL);
	pd_buf_add(&relay->held, &line, sizeof(line));
	pd_buf_add_str(&relay->held, text);
	if (relay->held.len > MOST_HELD_BYTES)
		release(relay, false);
}

void relay_sample(struct relay *relay, const struct pd_sample *sample)
{
	if (!relay->held.len && write_sample(relay, sample, true))
		return;
	namer_prepare(relay->namer, sample);
	hold(relay, sample->text, sample->event_id);
}

void relay_comment(struct relay *relay, struct pd_str line)
{
	if (relay->held.len)
		hold(relay, line, PD_NO_ID);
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
		release(relay, time(NULL) - relay->held_since < LONGEST_HOLD_SECONDS);
		flush(relay);
	} while (relay->held.len && !has_input(fd, RETRY_MILLISECONDS));
}

void relay_finish(struct relay *relay)
{
	namer_refresh(relay->namer);
	release(relay, false);
	flush(relay);
}
