#include "cmd/record/output.h"

#include <sys/utsname.h>

#include "base/clock.h"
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

static void begin_data(struct output *output)
{
	struct pd_writer *writer = &output->data.writer;

	pd_writer_begin(writer, &output->stream.text);
	output->sink->data_offset = writer->header.data.offset;
	output->file_began = pd_clock(CLOCK_MONOTONIC);
	sink_give(output->sink, &output->stream.text);
}

void output_begin(struct output *output, struct sink *sink, const struct options *opt,
		  const struct pd_plan *plan, const struct pd_machine *machine)
{
	*output = (struct output){
		sink, opt,
		.data = { plan, machine,
			  .announces = options_make_series(opt) || pd_plan_tracks_more(plan) },
		.flight = { .length = opt->last, .max_bytes = opt->sampling.max_backlog }
	};
	output->data.writer = (struct pd_writer){ &plan->shown,
						  plan->group_sizes.items,
						  pd_buf_str(&plan->tracing_data),
						  opt->argv,
						  plan->lbr_depth,
						  .is_pipe = !sink->is_own_file,
						  .compress = opt->compress };
	if (sink->is_text) {
		begin_stream(&output->stream.text, opt->argv, &plan->shown);
		sink_give(sink, &output->stream.text);
	} else if (!opt->last) {
		begin_data(output);
	}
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

static void write_added(struct output *output)
{
	struct pd_error err;

	if (pd_writer_flush(&output->data.writer, &output->stream.text, &err) < 0)
		pd_die("%s", err.text);
	sink_give(output->sink, &output->stream.text);
}

static void end_file(struct output *output)
{
	struct pd_writer *writer = &output->data.writer;
	struct pd_buf *bytes = &output->stream.text;
	struct sink *sink = output->sink;

	write_added(output);
	sink_drain(sink);
	if (sink->is_own_file) {
		pd_writer_finish(writer, sink_file_size(sink), bytes);
		sink_write_at(sink, pd_buf_str(bytes), sink_file_size(sink));
		sink_write_at(sink,
			      (struct pd_str){ (char *)&writer->header, sizeof(writer->header) },
			      0);
		bytes->len = 0;
	}
	if (options_make_series(output->opt))
		sink_end_file(sink);
	data_records_restart(&output->data);
}

static void end_part(struct output *output)
{
	flight_add_part(&output->flight, &output->data.writer, pd_clock(CLOCK_MONOTONIC));
	data_records_restart(&output->data);
}

static void write_flight(struct output *output)
{
	end_part(output);
	if (!sink_begin_file(output->sink))
		return;
	begin_data(output);
	for (size_t i = 0; i < output->flight.parts.count; i++) {
		flight_write_part(&output->flight.parts.items[i], &output->data.writer);
		write_added(output);
	}
	end_file(output);
}

static bool is_file_due(const struct output *output)
{
	const struct options *opt = output->opt;

	return (opt->switch_size && sink_file_size(output->sink) >= opt->switch_size) ||
	       (opt->switch_time &&
		pd_clock(CLOCK_MONOTONIC) - output->file_began >= opt->switch_time);
}

void output_flush(struct output *output, bool file_wanted)
{
	const struct options *opt = output->opt;

	if (opt->last && file_wanted)
		write_flight(output);
	else if (!opt->last)
		write_added(output);
	else if (flight_wants_part(&output->flight, &output->data.writer,
				   pd_clock(CLOCK_MONOTONIC)))
		end_part(output);
	if (opt->switches && output->sink->is_in_place && (file_wanted || is_file_due(output))) {
		end_file(output);
		if (sink_begin_file(output->sink))
			begin_data(output);
	}
}

void output_finish(struct output *output)
{
	if (output->sink->is_text)
		pd_write_end(&output->stream.text);
	if (output->opt->last && output->sink->is_in_place)
		write_flight(output);
	else if (output->sink->is_started)
		end_file(output);
	flight_release(&output->flight);
	data_records_release(&output->data);
	pd_buf_release(&output->stream.text);
}
