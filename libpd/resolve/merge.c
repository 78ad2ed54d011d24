#include "resolve/merge.h"

enum {
	MAX_REPEATS = 1 << 20,
	MAX_BYTES = 20 << 20,
	TABLE_BYTES = 64 /* roughly, for each entry */
};

struct pd_merged_line {
	uint64_t weight;
	uint32_t count;
	bool needs_time;
};

static uint64_t hash_of_columns(const struct pd_resolved *sample)
{
	uint64_t words[] = { (uint64_t)sample->pid << 32 | (uint32_t)sample->tid,
			     (uint64_t)sample->event->index << 32 | sample->cut,
			     pd_hash(sample->comm.ptr, sample->comm.len),
			     sample->fields.len ? pd_hash(sample->fields.ptr, sample->fields.len)
						: 0 };

	return pd_hash(words, sizeof(words));
}

static uint32_t find_line(struct pd_merger *merger, const struct pd_resolved *sample)
{
	struct pd_buf *text = &merger->stream->text;
	struct pd_resolved bare = *sample;
	size_t start = text->len, known = merger->lines.keys.count;
	uint32_t id;

	bare.has_time = false;
	bare.weight = 0;
	bare.cpu = -1;
	pd_stream_add_sample(merger->stream, &bare);
	merger->stream->losses.kept--;
	id = pd_strings_add(&merger->lines,
			    (struct pd_str){ text->ptr + start, text->len - 1 - start });
	merger->bytes += TABLE_BYTES + (id < known ? 0 : text->len - start + TABLE_BYTES);
	text->len = start;
	for (size_t i = 0; i < sample->depth; i++)
		if (sample->frames[i].image->kind == PD_IMAGE_JIT &&
		    pd_str_is(sample->frames[i].image->label, "[jit]"))
			pd_vec_at(&merger->sums, id)->needs_time = true;
	return id;
}

static uint32_t line_of(struct pd_merger *merger, const struct pd_resolved *sample)
{
	struct pd_str frames = { (const char *)sample->frames,
				 sample->depth * sizeof(*sample->frames) };
	uint64_t index;
	uint32_t id;

	merger->first_repeat = merger->first_repeat ?: sample->repeat;
	index = sample->repeat - merger->first_repeat;
	if (sample->repeat && index < MAX_REPEATS && !sample->fields.len &&
	    sample->event == sample->parsed->event) {
		uint32_t *number = pd_vec_at(&merger->line_of_repeat, index);

		if (!*number)
			*number = find_line(merger, sample) + 1;
		return *number - 1;
	}
	id = pd_digests_add(&merger->samples, frames, hash_of_columns(sample));
	if (id == merger->line_of_sample.count)
		pd_vec_push(&merger->line_of_sample, find_line(merger, sample));
	return merger->line_of_sample.items[id];
}

static void write_line(struct pd_merger *merger, size_t id)
{
	struct pd_merged_line *sum = &merger->sums.items[id];
	struct pd_str line = merger->lines.keys.items[id];
	const char *weight = strchr(line.ptr + strlen("-\t"), '\t') + 1;
	struct pd_buf *out = &merger->stream->text;

	pd_buf_add_str(out, pd_str_between(line.ptr, weight));
	pd_buf_add_u64(out, sum->weight);
	pd_buf_add_str(out, pd_str_between(weight + 1, line.ptr + line.len));
	pd_buf_add_text(out, "\tmerged_samples=");
	pd_buf_add_u64(out, sum->count);
	pd_buf_add_char(out, '\n');
	sum->weight = sum->count = 0;
}

void pd_merger_add(struct pd_merger *merger, const struct pd_resolved *sample)
{
	size_t known = merger->lines.keys.count;
	uint32_t id = line_of(merger, sample);
	struct pd_merged_line *line = pd_vec_at(&merger->sums, id);

	if (line->needs_time) {
		pd_stream_add_sample(merger->stream, sample);
		return;
	}
	if (line->count == UINT32_MAX || sample->weight > UINT64_MAX - line->weight)
		write_line(merger, id);
	line->weight += sample->weight;
	line->count++;
	merger->stream->losses.kept++;
	if (merger->early && id == known)
		write_line(merger, id);
}

bool pd_merger_is_full(const struct pd_merger *merger)
{
	return merger->bytes > MAX_BYTES;
}

void pd_merger_empty(struct pd_merger *merger, void (*added)(struct pd_buf *text))
{
	for (size_t i = 0; i < merger->sums.count; i++) {
		if (merger->sums.items[i].count)
			write_line(merger, i);
		added(&merger->stream->text);
	}
	free(merger->line_of_repeat.items);
	pd_digests_release(&merger->samples);
	pd_strings_release(&merger->lines);
	free(merger->line_of_sample.items);
	free(merger->sums.items);
	*merger = (struct pd_merger){ merger->stream, .early = merger->early };
}
