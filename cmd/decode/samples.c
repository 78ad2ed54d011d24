/* The default mode: the sample stream. */
#include <inttypes.h>

#include "cli/output.h"
#include "cmd/decode/modes.h"
#include "cmd/decode/pacer.h"
#include "cmd/decode/progress.h"
#include "event/describe.h"
#include "perfdata/features.h"
#include "resolve/identity.h"
#include "resolve/stream.h"

enum {
	FEWEST_CHAINS_TO_JUDGE = 50,
};

struct decoder {
	struct pd_perfdata *reader;
	const struct pd_search *search;
	struct pd_objects *objects;
	struct pd_resolver *resolver; /* NULL until the first record that needs it */
	char *arch;
	struct pd_identity identity;
	struct pacer pacer;
	struct pd_stream stream;
	bool begun, has_trace;
	size_t announced_events;
	uint64_t bytes_queued, bytes_decoded;
	uint64_t samples, malformed;
	uint64_t lost_by_tally;
	uint64_t user_chains, junk_chains;
};

static void begin_stream(struct decoder *decoder)
{
	struct pd_recording *recording = &decoder->reader->recording;
	char *host = pd_feature_text(recording, PD_FEATURE_HOSTNAME);
	char *arch = pd_feature_text(recording, PD_FEATURE_ARCH);
	char *kernel = pd_feature_text(recording, PD_FEATURE_OSRELEASE);
	char *command = pd_feature_text(recording, PD_FEATURE_CMDLINE);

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
	struct pd_recording *recording = &decoder->reader->recording;

	if (!decoder->begun)
		begin_stream(decoder);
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
	size_t caller = sample->kernel_depth + 1;

	if (caller >= sample->depth || sample->parsed->user_registers.abi ||
	    sample->frames[caller - 1].image->kind != PD_IMAGE_FILE)
		return;
	decoder->user_chains++;
	decoder->junk_chains += sample->frames[caller].image->kind == PD_IMAGE_UNKNOWN;
}

static void write_sample(void *context, const struct pd_resolved *sample)
{
	struct decoder *decoder = context;

	if (sample->event->index >= decoder->announced_events)
		announce(decoder);
	pd_stream_add_sample(&decoder->stream, sample);
	pd_flush_if_full(&decoder->stream.text);
	decoder->samples++;
	decoder->bytes_decoded += sample->parsed->size;
	judge_chain(decoder, sample);
	pacer_touch(&decoder->pacer, sample->parsed->size);
}

static void write_record(void *context, const struct pd_perf_event *event,
			 const struct pd_perf_record *record)
{
	struct decoder *decoder = context;
	uint64_t count;

	/* perf ends with an untimed tally for each descriptor, which repeats the LOST records. */
	if (record->type == PERF_RECORD_LOST_SAMPLES &&
	    (event->attr.read_format & PERF_FORMAT_LOST) && !pd_perf_record_time(event, record) &&
	    pd_perf_parse_lost(record, &count)) {
		decoder->lost_by_tally += PD_MIN(count, UINT64_MAX - decoder->lost_by_tally);
	} else if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES ||
		   record->type == PERF_RECORD_THROTTLE) {
		announce(decoder);
		pd_stream_add_record(&decoder->stream, record);
		pd_flush_if_full(&decoder->stream.text);
	}
}

static void open_resolver(struct decoder *decoder)
{
	struct pd_recording *recording = &decoder->reader->recording;

	decoder->arch = pd_recording_arch(recording);
	decoder->resolver = pd_resolver_open(&(struct pd_resolver_options){
		.events = &recording->events,
		.arch = decoder->arch,
		.objects = decoder->objects,
		.search = decoder->search,
		.formats = &recording->formats,
		.lbr_depth = pd_recording_lbr_depth(recording),
		.warn = recording->warn,
		.context = decoder,
		.on_sample = write_sample,
		.on_record = write_record,
	});
	decoder->identity = (struct pd_identity){ .recording = recording,
						  .resolver = decoder->resolver,
						  .objects = decoder->objects };
	pd_identity_begin(&decoder->identity);
}

/* False, with the reader failed, if there is no room for it. */
static bool take_kernel_record(struct decoder *decoder, struct pd_perf_record *record)
{
	enum pd_record_life life;

	if (record->type == PERF_RECORD_SAMPLE && !decoder->begun)
		announce(decoder);
	if ((record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		pd_identity_preview(&decoder->identity, record);
	if (!pacer_admit(&decoder->pacer, decoder->resolver, record, &life))
		return false;
	decoder->bytes_queued += record->size;
	decoder->malformed += !pd_resolver_add(decoder->resolver, record, life);
	return true;
}

static void take_tool_record(struct decoder *decoder, const struct pd_perf_record *record)
{
	switch (record->type) {
	case PD_RECORD_FINISHED_ROUND:
		/* The files of a directory are read one after another, so their rounds tell
		 * nothing. */
		if (!decoder->resolver || decoder->reader->others.count)
			break;
		pd_resolver_end_round(decoder->resolver);
		pacer_end_round(&decoder->pacer);
		break;
	case PD_RECORD_BUILD_ID:
		pd_identity_add_record(&decoder->identity, record);
		break;
	case PD_RECORD_AUXTRACE_INFO:
	case PD_RECORD_AUXTRACE:
		decoder->has_trace = true;
		break;
	default:
		break;
	}
}

static void read_records(struct decoder *decoder)
{
	struct pd_perf_record record;

	while (pd_perfdata_next(decoder->reader, &record)) {
		bool is_kernels = record.type < PD_RECORD_ATTR;

		if (!decoder->resolver && (is_kernels || record.type == PD_RECORD_BUILD_ID))
			open_resolver(decoder);
		if (!is_kernels)
			take_tool_record(decoder, &record);
		else if (!take_kernel_record(decoder, &record))
			return;
		pacer_touch(&decoder->pacer, record.size);
	}
}

static void finish_stream(struct decoder *decoder)
{
	struct pd_stream *stream = &decoder->stream;

	if (decoder->resolver) {
		pacer_end_reading(&decoder->pacer,
				  decoder->bytes_queued -
					  PD_MIN(decoder->bytes_queued, decoder->bytes_decoded));
		pd_resolver_finish(decoder->resolver);
		decoder->malformed += pd_resolver_malformed(decoder->resolver);
	}
	announce(decoder);
	if (decoder->lost_by_tally > stream->losses.counts[PD_LOST_SAMPLES])
		pd_stream_add_loss(stream, PD_LOST_SAMPLES,
				   decoder->lost_by_tally - stream->losses.counts[PD_LOST_SAMPLES]);
	/* Later filters then say that the profile is partial. */
	if (!decoder->reader->failed)
		pd_write_end(&stream->text);
	pd_flush(&stream->text);
}

static void report(const struct decoder *decoder)
{
	const struct pd_recording *recording = &decoder->reader->recording;
	const char *name = recording->name;

	if (decoder->has_trace)
		recording->warn(
			"%s: holds a hardware trace, which pd does not decode; perf inject --itrace makes samples of it",
			name);
	else if (!decoder->samples && !decoder->reader->failed)
		recording->warn("%s: holds no samples", name);
	pd_losses_warn(&decoder->stream.losses, name, recording->warn);
	if (decoder->user_chains >= FEWEST_CHAINS_TO_JUDGE &&
	    decoder->junk_chains > decoder->user_chains / 2)
		recording->warn(
			"%s: most call chains are junk, as of code without frame pointers; record with pd-record, or with --call-graph dwarf",
			name);
	if (decoder->malformed)
		recording->warn("%s: left out %" PRIu64 " damaged %s; see --records", name,
				decoder->malformed, decoder->malformed == 1 ? "record" : "records");
}

bool print_samples(struct pd_perfdata *reader, const struct pd_search *search)
{
	struct decoder decoder = { .reader = reader,
				   .search = search,
				   .objects = pd_objects_new(search),
				   .pacer.reader = reader };

	pd_source_flush_before_reading(&reader->main, &decoder.stream.text);
	read_records(&decoder);
	pd_source_flush_before_reading(&reader->main, NULL);
	finish_stream(&decoder);
	report(&decoder);
	pd_resolver_close(decoder.resolver);
	pd_identity_release(&decoder.identity);
	pacer_release(&decoder.pacer);
	pd_objects_free(decoder.objects);
	pd_buf_release(&decoder.stream.text);
	free(decoder.arch);
	return !decoder.malformed;
}
