/* Plays the samples of a perf.data to a live resolver as if 256 busy CPUs had each taken them at
 * 999 Hz, and prints how many CPUs one thread could keep up with. The copying of records is not
 * timed, as the recorder does that on each CPU. */
#include <err.h>
#include <stdio.h>

#include "base/clock.h"
#include "perfdata/features.h"
#include "perfdata/reader.h"
#include "resolve/resolver.h"
#include "resolve/stream.h"

enum {
	CPUS = 256,
	RATE = 999,
	SAMPLES_IN_ROUND = 37, /* on each CPU */
	ROUNDS = 2 * RATE / SAMPLES_IN_ROUND,
	ROUNDS_IN_USE = 3 /* a record is in use for two rounds after its own */
};

static PD_VEC(struct pd_perf_record) samples;
static struct pd_stream stream;

static void write_sample(void *context, const struct pd_resolved *sample)
{
	*(uint64_t *)context += sample->depth > 2;
	pd_stream_add_sample(&stream, sample);
	if (stream.text.len > 1 << 20)
		stream.text.len = 0;
}

/* Each CPU runs a thread of its own. The tid is the word before the time. */
static void fill_round(struct pd_buf *out, const struct pd_perf_event *event, uint64_t round)
{
	static size_t next;

	out->len = 0;
	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		for (uint64_t i = 0; i < SAMPLES_IN_ROUND; i++) {
			struct pd_perf_record record = samples.items[next++ % samples.count];
			uint64_t time = (1ULL << 60) +
					(round * SAMPLES_IN_ROUND + i) * PD_SECOND / RATE + cpu;
			uint32_t tid = 5000000 + cpu;
			char *copy =
				memcpy(pd_buf_room(out, record.size), record.bytes, record.size);
			char *stamp = copy + event->sample_time_at;

			out->len += record.size;
			memcpy(stamp, &time, sizeof(time));
			memcpy(stamp - sizeof(tid), &tid, sizeof(tid));
		}
	}
}

int main(int argc, char **argv)
{
	static struct pd_perfdata file = { .recording.warn = warnx };
	struct pd_search search = { .no_cache = true };
	struct pd_buf rounds[ROUNDS_IN_USE] = { 0 };
	uint64_t unwound = 0, spent = 0, start;
	struct pd_resolver *resolver;
	struct pd_perf_record record;
	struct pd_error error;

	if (argc != 2 || pd_perfdata_open(&file, argv[1], &error) < 0)
		errx(2, "give a perf.data with one event");
	pd_recording_name_events(&file.recording);
	resolver =
		pd_resolver_open(&(struct pd_resolver_options){ .events = &file.recording.events,
								.live = true,
								.objects = pd_objects_new(&search),
								.search = &search,
								.warn = warnx,
								.context = &unwound,
								.on_sample = write_sample });
	while (pd_perfdata_next(&file, &record, &error) > 0) {
		if (record.type == PERF_RECORD_SAMPLE)
			pd_vec_push(&samples, record);
		else if (record.type == PERF_RECORD_MMAP2 || record.type == PERF_RECORD_COMM)
			pd_resolver_add(resolver, &record, true, &error);
	}
	if (!samples.count)
		errx(2, "it has no samples");
	for (uint64_t round = 0; round < ROUNDS; round++) {
		struct pd_buf *records = &rounds[round % ROUNDS_IN_USE];

		fill_round(records, file.recording.events.all.items[0], round);
		start = pd_clock(CLOCK_THREAD_CPUTIME_ID);
		for (size_t at = 0; at < records->len; at += record.size) {
			record = pd_perf_record_at(records->ptr + at, false);
			pd_resolver_add(resolver, &record, true, &error);
		}
		pd_resolver_end_round(resolver);
		if (round + 1 == ROUNDS)
			pd_resolver_finish(resolver);
		spent += pd_clock(CLOCK_THREAD_CPUTIME_ID) - start;
	}
	if (unwound < stream.losses.kept * 0.9)
		errx(2, "the samples were not unwound");
	printf("%.0f\n", (double)stream.losses.kept * PD_SECOND / RATE / (double)spent);
	return 0;
}
