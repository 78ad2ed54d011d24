#include "text/writer.h"

#include <inttypes.h>

#include "text/escape.h"

static void write_metadata(struct pd_buf *out, const char *key, const char *value, const char *more)
{
	if (!value || !*value)
		return;
	pd_buf_printf(out, "#%s ", key);
	pd_escape(out, pd_str(value));
	pd_buf_printf(out, "%s%s\n", more ? " " : "", more ?: "");
}

void pd_write_header(struct pd_buf *out, const struct pd_stream_header *header)
{
	write_metadata(out, "pd", "1", NULL);
	write_metadata(out, "host", header->host, NULL);
	write_metadata(out, "arch", header->arch, NULL);
	write_metadata(out, "kernel", header->kernel, NULL);
	write_metadata(out, "command", header->command, NULL);
}

void pd_write_event(struct pd_buf *out, const char *name, const char *unit)
{
	write_metadata(out, "event", name, unit);
}

void pd_write_loss(struct pd_buf *out, enum pd_loss kind, uint64_t count)
{
	if (count)
		pd_buf_printf(out, "%s %" PRIu64 "\n", pd_loss_key(kind), count);
}

void pd_write_sample(struct pd_buf *out, const struct pd_sample *sample)
{
	const struct pd_str columns[] = { sample->time, sample->event, sample->comm, sample->pid,
					  sample->tid,	sample->cpu,   sample->stack };

	for (size_t i = 0; i < PD_COUNT(columns); i++) {
		pd_buf_add_str(out, columns[i].len ? columns[i] : PD_STR("-"));
		pd_buf_add_char(out, '\t');
		if (i == 1) {
			pd_buf_add_weight(out, sample->weight);
			pd_buf_add_char(out, '\t');
		}
	}
	out->len -= !sample->fields.len;
	pd_write_line(out, sample->fields);
}

void pd_write_line(struct pd_buf *out, struct pd_str line)
{
	pd_buf_add_str(out, line);
	pd_buf_add_char(out, '\n');
}

void pd_write_end(struct pd_buf *out)
{
	pd_write_line(out, PD_STR("#end"));
}
