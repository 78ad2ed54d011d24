#include "resolve/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/file.h"
#include "elf/store.h"
#include "jit/process.h"
#include "perfdata/features.h"
#include "resolve/identity.h"

enum {
	DIGESTED_BYTES = 64 << 10,
	MAX_PROOFS_BYTES = 64 << 20
};

struct player {
	struct pd_replay *replay;
	struct pd_perfdata *reader;
	struct pd_objects *objects;
	struct pd_resolver *resolver; /* NULL until the first record that needs it */
	char *arch;
	struct pd_identity identity;
	uint64_t waiting_bytes;
	uint64_t lost, lost_by_tally;
};

static void give_sample(void *context, const struct pd_resolved *sample)
{
	struct player *player = context;
	struct pd_recording *recording = &player->reader->recording;

	if (!pd_perfdata_is_intact(player->reader))
		return;
	if (sample->event->index >= recording->named_events)
		pd_recording_name_events(recording);
	player->replay->on_sample(player->replay->context, sample);
	player->waiting_bytes -= PD_MIN(player->waiting_bytes, sample->parsed->size);
	pd_perfdata_touch(player->reader, sample->parsed->size);
}

static void give_loss(struct player *player, enum pd_loss kind, uint64_t count)
{
	if (player->replay->on_loss)
		player->replay->on_loss(player->replay->context, kind, count);
}

static void add_up(uint64_t *total, uint64_t count)
{
	*total += PD_MIN(count, UINT64_MAX - *total);
}

static void note_loss(void *context, const struct pd_perf_event *event,
		      const struct pd_perf_record *record)
{
	struct player *player = context;
	bool is_tally = record->type == PERF_RECORD_LOST_SAMPLES &&
			(event->attr.read_format & PERF_FORMAT_LOST) &&
			!pd_perf_record_time(event, record);
	uint64_t count;

	if (record->type == PERF_RECORD_THROTTLE)
		give_loss(player, PD_THROTTLED, 1);
	if ((record->type != PERF_RECORD_LOST && record->type != PERF_RECORD_LOST_SAMPLES) ||
	    !pd_perf_parse_lost(record, &count))
		return;
	/* perf ends with a tally for each descriptor, which repeats the LOST records. Only the
	 * tally tells whose records were lost, as events share a ring. */
	if (pd_perf_lost_mappings(record) ||
	    (record->type == PERF_RECORD_LOST_SAMPLES && pd_perf_event_is_dummy(event))) {
		give_loss(player, PD_LOST_MAPPINGS, count);
		return;
	}
	if (!is_tally)
		give_loss(player, PD_LOST_SAMPLES, count);
	add_up(is_tally ? &player->lost_by_tally : &player->lost, count);
}

static uint64_t earliest(void *context, uint64_t time)
{
	struct player *player = context;

	return pd_wall_clock_earliest(&player->identity.clock, time);
}

static void identify(void *context, const struct pd_perf_mmap *mapping, uint64_t time,
		     struct pd_build_id *id)
{
	struct player *player = context;

	pd_identity_of_file(&player->identity, mapping, time, id);
}

uint64_t pd_replay_proofs_key(const struct pd_perfdata *reader)
{
	struct pd_str bytes = reader->main.bytes;

	return reader->main.streamed
		       ? 0
		       : XXH3_64bits_withSeed(bytes.ptr, PD_MIN(bytes.len, (size_t)DIGESTED_BYTES),
					      bytes.len);
}

struct pd_proofs_name pd_proofs_name(uint64_t key)
{
	struct pd_proofs_name name;

	snprintf(name.text, sizeof(name.text), "%016" PRIx64 ".proofs", key);
	return name;
}

/* Gives their key, or 0 if there are none. */
static uint64_t read_proofs(const struct player *player, struct pd_buf *text)
{
	uint64_t key = player->replay->search->no_cache ? 0 : pd_replay_proofs_key(player->reader);
	char *path = key ? pd_store_find(pd_proofs_name(key).text) : NULL;
	bool found = path && pd_read_file(path, MAX_PROOFS_BYTES, text) == 0;

	free(path);
	return found ? key : 0;
}

static void open_resolver(struct player *player)
{
	struct pd_recording *recording = &player->reader->recording;
	struct pd_buf proofs = { 0 };
	uint64_t key = read_proofs(player, &proofs);

	player->arch = pd_recording_arch(recording);
	player->resolver = pd_resolver_open(&(struct pd_resolver_options){
		.events = &recording->events,
		.arch = player->arch,
		.objects = player->objects,
		.search = player->replay->search,
		.formats = &recording->formats,
		.lbr_depth = pd_recording_lbr_depth(recording),
		.jit_key = key ? pd_jit_key(key) : 0,
		.warn = recording->warn,
		.context = player,
		.on_sample = give_sample,
		.on_record = note_loss,
		.identify = identify,
		.earliest = earliest,
	});
	player->identity = (struct pd_identity){ .recording = recording,
						 .resolver = player->resolver,
						 .source = player->reader->main.streamed
								   ? NULL
								   : &player->reader->main };
	pd_identity_read_proofs(&player->identity, pd_buf_str(&proofs));
	pd_buf_release(&proofs);
	pd_identity_begin(&player->identity);
}

static int take_record(struct player *player, const struct pd_perf_record *record,
		       struct pd_error *err)
{
	bool is_kernels = record->type < PD_RECORD_ATTR;

	if (!player->resolver && (is_kernels || record->type == PD_RECORD_BUILD_ID))
		open_resolver(player);
	if ((record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		pd_identity_preview(&player->identity, record);
	/* Parsing a sample can take its event's name. */
	if (record->type == PERF_RECORD_SAMPLE && !player->reader->recording.named_events)
		pd_recording_name_events(&player->reader->recording);
	if (is_kernels) {
		player->waiting_bytes += record->size;
		return pd_resolver_add(player->resolver, record, player->reader->scanner.lasting,
				       err);
	}
	if (record->type == PD_RECORD_BUILD_ID)
		pd_identity_add_record(&player->identity, record);
	if (record->type == PD_RECORD_AUXTRACE || record->type == PD_RECORD_AUXTRACE_INFO)
		player->replay->has_trace = true;
	/* The files of a directory are read one after another, so their rounds tell nothing. */
	if (record->type == PD_RECORD_FINISHED_ROUND && player->resolver &&
	    !player->reader->others.count) {
		pd_resolver_end_round(player->resolver);
		pd_perfdata_end_round(player->reader);
	}
	return 0;
}

int pd_replay(struct pd_replay *replay, struct pd_perfdata *reader, struct pd_error *err)
{
	struct player player = { replay, reader, .objects = pd_objects_new(replay->search) };
	struct pd_perf_record record;
	int got;

	while ((got = pd_perfdata_next(reader, &record, err)) > 0 &&
	       (got = take_record(&player, &record, err)) == 0)
		continue;
	if (player.resolver) {
		pd_perfdata_expect_rereading(reader, player.waiting_bytes);
		pd_resolver_finish(player.resolver);
		replay->malformed = pd_resolver_malformed(player.resolver);
	}
	if (player.lost_by_tally > player.lost)
		give_loss(&player, PD_LOST_SAMPLES, player.lost_by_tally - player.lost);
	pd_resolver_close(player.resolver);
	if (replay->proofs)
		pd_identity_write_proofs(&player.identity, replay->proofs);
	pd_identity_release(&player.identity);
	pd_objects_free(player.objects);
	free(player.arch);
	return pd_perfdata_check_intact(reader, err) < 0 ? -1 : got;
}
