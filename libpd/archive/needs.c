#include "archive/needs.h"

#include <inttypes.h>
#include <xxhash.h>

#include "jit/process.h"
#include "resolve/replay.h"
#include "resolve/stream.h"
#include "text/columns.h"
#include "text/escape.h"
#include "text/frame.h"

static bool has_files(struct pd_str object)
{
	return !pd_str_starts(object, "[") || pd_str_is(object, "[kernel]") ||
	       pd_str_is(object, "[vdso]") || pd_str_starts(object, "[module:");
}

static struct pd_needed_object *add_object(struct pd_needs *needs, const struct pd_raw_frame *frame)
{
	struct pd_needed_object *needed;
	struct pd_buf path = { 0 };
	struct pd_object *object;
	struct pd_build_id id;

	if (!has_files(frame->object) || !pd_build_id_parse(frame->build_id, &id))
		return NULL;
	if (!needs->set)
		needs->set = pd_objects_new(needs->search);
	pd_unescape(&path, frame->object);
	object = pd_objects_get(needs->set, pd_buf_str(&path), &id);
	pd_buf_release(&path);
	needed = pd_vec_at(&needs->objects, object->index);
	needed->object = object;
	return needed;
}

static void add_stack(struct pd_needs *needs, struct pd_str stack)
{
	struct pd_needed_object *needed = NULL;
	size_t known = needs->stacks.count;
	struct pd_raw_frame frame;
	struct pd_str text;

	if (pd_digests_add(&needs->stacks, stack, 0) < known)
		return;
	while (pd_str_split(&stack, ';', &text)) {
		if (!pd_raw_frame_parse(text, &frame))
			continue;
		if (frame.object.len)
			needed = add_object(needs, &frame);
		if (needed)
			pd_map_put(&needed->offsets, frame.offset, needs);
	}
}

static bool has_jit_frames(const struct pd_sample *sample)
{
	return memmem(sample->stack.ptr, sample->stack.len, "[jit]+", strlen("[jit]+"));
}

static uint64_t number_field(const struct pd_sample *sample, const char *key, uint64_t otherwise)
{
	struct pd_str value;
	uint64_t number;

	return pd_sample_field(sample, key, &value) && pd_str_to_u64(value, &number) ? number
										     : otherwise;
}

bool pd_sample_needs_jit_key(const struct pd_sample *sample)
{
	return has_jit_frames(sample) && !number_field(sample, "started", 0);
}

static void add_jit_file(struct pd_needs *needs, const struct pd_sample *sample, const char *field,
			 const char *kind)
{
	uint64_t started = number_field(sample, "started", 0), pid;
	struct pd_str recorded = { 0 };
	struct pd_buf path = { 0 };
	char *entry;

	if (!pd_str_to_u64(sample->pid, &pid) ||
	    (!pd_sample_field(sample, field, &recorded) && strcmp(kind, "map") != 0))
		return;
	entry = pd_jit_store_name(sample->pid,
				  started && !needs->proofs_key ? started : needs->jit_key, kind);
	if (pd_strings_add(&needs->jit_entries, pd_str(entry)) == needs->jit_files.count) {
		if (recorded.len)
			pd_unescape(&path, recorded);
		else
			pd_buf_printf(&path, "/tmp/perf-%" PRIu64 ".map", pid);
		pd_vec_push(&needs->jit_files,
			    (struct pd_needed_jit_file){
				    pd_jit_store_name(sample->pid, started, kind),
				    pd_buf_cstr(&path), number_field(sample, "uid", PD_UNKNOWN_UID),
				    strcmp(kind, "map") ? 0 : started });
	}
	free(entry);
}

void pd_needs_add_sample(struct pd_needs *needs, const struct pd_sample *sample)
{
	struct pd_str leaf;

	add_stack(needs, sample->stack);
	if (pd_sample_field(sample, "ip", &leaf))
		add_stack(needs, leaf);
	if (!has_jit_frames(sample))
		return;
	if (!needs->jit_key && (needs->proofs_key || pd_sample_needs_jit_key(sample)))
		needs->jit_key = pd_jit_key(
			needs->proofs_key ?: XXH3_64bits(sample->text.ptr, sample->text.len));
	add_jit_file(needs, sample, "jitmap", "map");
	add_jit_file(needs, sample, "jitdump", "dump");
	add_jit_file(needs, sample, "parentmap", "parent.map");
}

struct reading {
	struct pd_needs *needs;
	struct pd_stream stream;
};

static void add_resolved(void *context, const struct pd_resolved *resolved)
{
	struct reading *reading = context;
	struct pd_buf *line = &reading->stream.text;
	struct pd_sample sample = { 0 };
	struct pd_error ignored;

	line->len = 0;
	pd_stream_add_sample(&reading->stream, resolved);
	if (pd_parse_stream_line((struct pd_str){ line->ptr, line->len - 1 }, &sample, &ignored) ==
	    0)
		pd_needs_add_sample(reading->needs, &sample);
}

int pd_needs_add_recording(struct pd_needs *needs, struct pd_perfdata *reader, struct pd_error *err)
{
	const struct pd_perf_events *events = &reader->recording.events;
	struct reading reading = { .needs = needs };
	struct pd_replay replay = { needs->search, &reading, add_resolved,
				    .proofs = &needs->proofs };
	int result;

	needs->proofs_key = pd_replay_proofs_key(reader);
	result = pd_replay(&replay, reader, err);
	for (size_t i = 0; i < events->all.count; i++)
		needs->has_stack_copies |=
			!!(events->all.items[i]->attr.sample_type & PERF_SAMPLE_STACK_USER);
	if (needs->jit_key) /* an entry must be there, even if it proves nothing */
		pd_buf_add_char(&needs->proofs, '\n');
	pd_buf_release(&reading.stream.text);
	return result;
}

void pd_needs_release(struct pd_needs *needs)
{
	for (size_t i = 0; i < needs->objects.count; i++)
		pd_map_release(&needs->objects.items[i].offsets, NULL);
	free(needs->objects.items);
	for (size_t i = 0; i < needs->jit_files.count; i++) {
		free(needs->jit_files.items[i].kept_as);
		free(needs->jit_files.items[i].path);
	}
	free(needs->jit_files.items);
	pd_strings_release(&needs->jit_entries);
	pd_buf_release(&needs->proofs);
	pd_objects_free(needs->set);
	pd_digests_release(&needs->stacks);
}
