#include "cmd/record/format.h"
#include "cmd/record/machine.h"
#include "event/describe.h"
#include "resolve/stream.h"

struct stream_format {
	struct format format;
	const struct plan *plan;
	struct sink *sink;
	struct pd_stream stream;
};

static void add_sample(struct format *format, const struct pd_resolved *sample)
{
	struct stream_format *self = (struct stream_format *)format;
	struct pd_resolved shown = *sample;

	shown.event = self->plan->sources.items[sample->event->index].shown;
	pd_stream_add_sample(&self->stream, &shown);
}

static void add_record(struct format *format, const struct pd_perf_record *record)
{
	pd_stream_add_record(&((struct stream_format *)format)->stream, record);
}

static void add_lost(struct format *format, uint64_t samples)
{
	pd_stream_add_loss(&((struct stream_format *)format)->stream, PD_LOST_SAMPLES, samples);
}

static void flush(struct format *format)
{
	struct stream_format *self = (struct stream_format *)format;

	sink_give(self->sink, &self->stream.text);
}

static void finish(struct format *format)
{
	struct stream_format *self = (struct stream_format *)format;

	pd_write_end(&self->stream.text);
	flush(format);
	sink_drain(self->sink);
	pd_buf_release(&self->stream.text);
	free(self);
}

static void begin(struct pd_stream *stream, const struct plan *plan)
{
	struct pd_buf command = { 0 };
	struct utsname names;

	uname(&names);
	for (char **word = plan->opt->argv; *word; word++)
		pd_buf_printf(&command, "%s%s", command.len ? " " : "", *word);
	pd_write_header(&stream->text,
			&(struct pd_stream_header){ names.nodename, names.machine, names.release,
						    pd_buf_cstr(&command) });
	for (size_t i = 0; i < plan->shown.all.count; i++)
		pd_write_event(&stream->text, plan->shown.all.items[i]->name,
			       pd_event_unit(&plan->shown.all.items[i]->attr));
	pd_buf_release(&command);
}

struct format *format_stream(const struct plan *plan, struct sink *sink)
{
	struct stream_format *self = pd_alloc(1, sizeof(*self));

	self->format = (struct format){ add_sample, add_record, add_lost, flush, finish };
	self->plan = plan;
	self->sink = sink;
	begin(&self->stream, plan);
	flush(&self->format);
	return &self->format;
}
