#include "cmd/record/output.h"

#include <sys/utsname.h>

#include "cli/output.h"
#include "event/describe.h"

static void begin_stream(struct pd_buf *out, char *const *argv, const struct pd_perf_events *events)
{
	struct pd_buf command = { 0 };
	struct utsname names;

	uname(&names);
	for (; *argv; argv++)
		pd_buf_printf(&command, "%s%s", command.len ? " " : "", *argv);
	pd_write_header(out, &(struct pd_stream_header){ names.nodename, names.machine,
							 names.release, pd_buf_cstr(&command) });
	for (size_t i = 0; i < events->all.count; i++)
		pd_write_event(out, events->all.items[i]->name,
			       pd_event_unit(&events->all.items[i]->attr));
	pd_buf_release(&command);
}

void output_begin(struct output *output, struct sink *sink, const struct options *opt,
		  const struct pd_plan *plan, struct pd_objects *objects)
{
	struct pd_writer *writer = &output->data.writer;

	*output = (struct output){ sink, .data = { plan, .objects = objects } };
	*writer = (struct pd_writer){ &plan->shown,
				      plan->group_sizes.items,
				      pd_buf_str(&plan->tracing_data),
				      opt->argv,
				      plan->lbr_depth,
				      .is_pipe = !sink->is_own_file,
				      .compress = opt->compress };
	if (sink->is_text)
		begin_stream(&output->stream.text, opt->argv, &plan->shown);
	else
		pd_writer_begin(writer, &output->stream.text);
	sink->data_offset = writer->header.data.offset;
	sink_give(sink, &output->stream.text);
}

void output_add_sample(struct output *output, const struct pd_resolved *sample)
{
	struct pd_resolved shown = *sample;

	shown.event = output->data.plan->sources.items[sample->event->index].shown;
	if (output->sink->is_text)
		pd_stream_add_sample(&output->stream, &shown);
	else
		data_add_sample(&output->data, sample);
}

void output_add_record(struct output *output, const struct pd_perf_event *event,
		       const struct pd_perf_record *record)
{
	if (output->sink->is_text)
		pd_stream_add_record(&output->stream, record);
	else
		data_add_record(&output->data, event, record);
}

void output_add_lost(struct output *output, uint64_t count)
{
	if (output->sink->is_text)
		pd_stream_add_loss(&output->stream, PD_LOST_SAMPLES, count);
	else if (count)
		pd_writer_add_lost(&output->data.writer, count);
}

void output_flush(struct output *output)
{
	struct pd_error err;

	if (pd_writer_flush(&output->data.writer, &output->stream.text, &err) < 0)
		pd_die("%s", err.text);
	sink_give(output->sink, &output->stream.text);
}

void output_finish(struct output *output)
{
	struct pd_writer *writer = &output->data.writer;
	struct pd_buf *bytes = &output->stream.text;
	struct sink *sink = output->sink;

	if (sink->is_text)
		pd_write_end(bytes);
	output_flush(output);
	sink_drain(sink);
	if (sink->is_own_file) {
		pd_writer_finish(writer, sink->written, bytes);
		sink_write_at(sink, pd_buf_str(bytes), sink->written);
		sink_write_at(sink,
			      (struct pd_str){ (char *)&writer->header, sizeof(writer->header) },
			      0);
	}
	data_records_release(&output->data);
	pd_buf_release(bytes);
}
