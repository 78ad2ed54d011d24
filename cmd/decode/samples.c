/* The default mode: the sample stream. */
#include <inttypes.h>

#include "cli/output.h"
#include "cmd/decode/modes.h"
#include "event/describe.h"
#include "perfdata/features.h"
#include "resolve/merge.h"
#include "resolve/replay.h"

enum {
	MIN_CHAINS_TO_JUDGE = 50,
};

struct decoder {
	struct pd_recording *recording;
	struct pd_stream stream;
	struct pd_merger merger;
	bool merges, begun;
	size_t announced_events;
	uint64_t samples, user_chains, junk_chains;
};

static void write_header(struct decoder *decoder)
{
	char *host = pd_feature_text(decoder->recording, PD_FEATURE_HOSTNAME);
	char *arch = pd_feature_text(decoder->recording, PD_FEATURE_ARCH);
	char *kernel = pd_feature_text(decoder->recording, PD_FEATURE_OSRELEASE);
	char *command = pd_feature_text(decoder->recording, PD_FEATURE_CMDLINE);

	pd_write_header(&decoder->stream.text,
			&(struct pd_stream_header){ host, arch, kernel, command });
	decoder->begun = true;
	free(host);
	free(arch);
	free(kernel);
	free(command);
}

/* This is put off until there is something to write, as a pipe sends names after the events. */
static void announce(struct decoder *decoder)
{
	struct pd_recording *recording = decoder->recording;

	if (!decoder->begun)
		write_header(decoder);
	pd_recording_name_events(recording);
	while (decoder->announced_events < recording->events.all.count) {
		const struct pd_perf_event *event =
			recording->events.all.items[decoder->announced_events++];

		if (!pd_perf_event_is_dummy(event))
			pd_write_event(&decoder->stream.text, event->name,
				       pd_perf_event_is_off_cpu(event)
					       ? "nanoseconds"
					       : pd_event_unit(&event->attr));
	}
}

/* Without frame pointers, the kernel takes any data for the caller's address. */
static void judge_chain(struct decoder *decoder, const struct pd_resolved *sample)
{
	decoder->user_chains += sample->depth > sample->kernel_depth;
	decoder->junk_chains += sample->cut && !sample->parsed->user_registers.abi &&
				sample->depth == sample->kernel_depth + 1;
}

static void write_sample(void *context, const struct pd_resolved *sample)
{
	struct decoder *decoder = context;

	if (sample->event->index >= decoder->announced_events)
		announce(decoder);
	/* Unwinding keeps this stage the slowest, so summing would only add to the wait. */
	if (!decoder->merges || (decoder->merger.early && sample->parsed->stack.len))
		pd_stream_add_sample(&decoder->stream, sample);
	else
		pd_merger_add(&decoder->merger, sample);
	if (pd_merger_is_full(&decoder->merger))
		pd_merger_empty(&decoder->merger, pd_flush_if_full);
	pd_flush_if_full(&decoder->stream.text);
	decoder->samples++;
	judge_chain(decoder, sample);
}

static void write_loss(void *context, enum pd_loss kind, uint64_t count)
{
	struct decoder *decoder = context;

	announce(decoder);
	pd_stream_add_loss(&decoder->stream, kind, count);
	pd_flush_if_full(&decoder->stream.text);
}

static void report(const struct decoder *decoder, const struct pd_replay *replay, bool failed)
{
	const struct pd_recording *recording = decoder->recording;
	const char *name = recording->name;

	if (replay->has_trace)
		recording->warn(
			"%s: holds a hardware trace, which pd does not decode; perf inject --itrace makes samples of it",
			name);
	else if (!decoder->samples && !failed)
		recording->warn("%s: holds no samples", name);
	pd_losses_warn(&decoder->stream.losses, name, recording->warn);
	if (decoder->user_chains >= MIN_CHAINS_TO_JUDGE &&
	    decoder->junk_chains > decoder->user_chains / 2)
		recording->warn(
			"%s: most call chains are junk, as of code without frame pointers; record with pd-record, or with --call-graph dwarf",
			name);
}

int print_samples(struct pd_perfdata *reader, const struct pd_search *search, enum merging merging,
		  struct pd_error *err)
{
	struct decoder *decoder = pd_alloc(1, sizeof(*decoder));
	struct pd_replay replay = { search, decoder, write_sample, .on_loss = write_loss };
	int result;

	decoder->recording = &reader->recording;
	decoder->merger.stream = &decoder->stream;
	decoder->merger.early = merging == MERGE_REPEATS;
	decoder->merges = merging != NO_MERGING;
	pd_data_file_flush_before_reading(&reader->main, pd_flush, &decoder->stream.text);
	result = pd_replay(&replay, reader, err);
	announce(decoder);
	pd_merger_empty(&decoder->merger, pd_flush_if_full);
	/* Without it, later filters say that the profile is partial. */
	if (result == 0)
		pd_write_end(&decoder->stream.text);
	pd_flush(&decoder->stream.text);
	pd_buf_release(&decoder->stream.text);
	report(decoder, &replay, result < 0);
	free(decoder);
	if (!replay.malformed)
		return result;
	if (result < 0)
		reader->recording.warn("%s", err->text);
	return pd_fail(err, "%s: left out %" PRIu64 " damaged %s; see --records",
		       reader->recording.name, replay.malformed,
		       replay.malformed == 1 ? "record" : "records");
}
