/* The whole profile and the settings, packed for share/flame/profile.js to read. With it the script
 * can search and zoom into frames that were too thin to draw.
 *
 * The bytes are one line of JSON, then LEB128 numbers. For each entry:
 *   stack     0 for a new one, followed by the levels it shares with the last new one, the number
 *             of its other levels and their names; else its number, counted from 1
 *   weight    in units of the last decimal place that any weight uses
 *   before    likewise, if the profile is differential
 *   track     if there are several
 *   time      if the profile is timed: microseconds after the last entry's, in zigzag coding
 *   samples   if any entry of a page stands for several
 * They are cut into pieces, because XML parsers limit the size of a text node, and each piece is
 * deflated and written in base64. No name can become markup that way. */
#include "output.h"

#include <libdeflate.h>

#include "cli/output.h"

enum {
	PIECE_SIZE = 1 << 20,
	MAX_NUMBER_BYTES = 19 /* bytes, for 128 bits */
};

struct packer {
	struct pd_buf *out;
	struct pd_buf bytes, deflated;
	struct libdeflate_compressor *compressor;

	uint32_t *stack_numbers; /* 0 until it has been written */
	uint32_t stacks_written;
	struct pd_stack last_stack;
	uint64_t last_time;
};

static void add_base64(struct pd_buf *out, struct pd_str bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	size_t len = (bytes.len * 4 + 2) / 3;
	char *to = pd_buf_room(out, len + 3);

	for (size_t i = 0; i < bytes.len; i += 3) {
		uint32_t bits = 0;

		for (size_t j = i; j < i + 3; j++)
			bits = bits << 8 | (j < bytes.len ? (unsigned char)bytes.ptr[j] : 0);
		for (int shift = 18; shift >= 0; shift -= 6)
			*to++ = digits[bits >> shift & 63];
	}
	out->len += len; /* atob needs no padding */
}

static void write_pieces(struct packer *packer)
{
	for (size_t done = 0; done < packer->bytes.len; done += PIECE_SIZE) {
		size_t len = PD_MIN(packer->bytes.len - done, PIECE_SIZE);
		size_t room = libdeflate_deflate_compress_bound(packer->compressor, len);
		char *deflated = pd_buf_room(&packer->deflated, room);

		len = libdeflate_deflate_compress(packer->compressor, packer->bytes.ptr + done, len,
						  deflated, room);
		pd_buf_add_text(packer->out, "<script class=\"payload\" type=\"text/plain\">");
		add_base64(packer->out, (struct pd_str){ deflated, len });
		pd_buf_add_text(packer->out, "</script>\n");
		pd_flush_if_full(packer->out);
	}
	packer->bytes.len = 0;
}

static inline void add_number(struct pd_buf *bytes, pd_weight number)
{
	char *to = pd_buf_room(bytes, MAX_NUMBER_BYTES);

	for (; number >= 128; number >>= 7)
		*to++ = (char)(number | 128);
	*to++ = (char)number;
	bytes->len = (size_t)(to - bytes->ptr);
}

static void add_stack(struct packer *packer, const struct graph *graph, uint32_t id)
{
	struct pd_stack stack = graph->profile.stacks.stacks.items[id];
	struct pd_labels labels = { .by_frame = graph->name_by_frame };
	uint32_t level;

	add_number(&packer->bytes, packer->stack_numbers[id]);
	if (packer->stack_numbers[id])
		return;
	level = pd_labels_shared(labels, packer->last_stack, stack);
	add_number(&packer->bytes, level);
	add_number(&packer->bytes, stack.depth - level);
	for (; level < stack.depth; level++)
		add_number(&packer->bytes, graph->name_by_frame[stack.frames[level]]);
	packer->stack_numbers[id] = ++packer->stacks_written;
	packer->last_stack = stack;
}

static void add_time(struct packer *packer, uint64_t nanoseconds)
{
	uint64_t time = nanoseconds / 1000, last = packer->last_time;

	add_number(&packer->bytes, time >= last ? 2 * (time - last) : 2 * (last - time) - 1);
	packer->last_time = time;
}

/* The largest power of ten, up to one whole unit, that divides every weight. */
static pd_weight find_quantum(const struct graph *graph)
{
	pd_weight quantum = PD_WEIGHT_ONE;

	for (uint32_t id = 0; id < graph->profile.entries.count; id++)
		while (graph->profile.entries.items[id].weight % quantum ||
		       graph_before(graph, id) % quantum)
			quantum /= 10;
	return quantum;
}

/* A track is the samples of one event in one thread, which is known by its name and tid. Returns
 * each entry's, or NULL if the profile is not by thread. */
static uint32_t *find_tracks(const struct pd_profile *profile, struct pd_strings *threads,
			     struct pd_strings *tracks)
{
	uint32_t *track_by_entry;
	PD_VEC(uint32_t) labels = { 0 };
	struct pd_buf label = { 0 };

	if (!profile->threads.count)
		return NULL;
	for (size_t id = 0; id < profile->threads.count; id++) {
		label.len = 0;
		pd_buf_add_str(&label, profile->threads.items[id].comm);
		pd_buf_printf(&label, " %.*s", PD_STR_ARG(profile->threads.items[id].tid));
		pd_vec_push(&labels, pd_strings_add(threads, pd_buf_str(&label)));
	}
	track_by_entry = pd_alloc(profile->entries.count, sizeof(*track_by_entry));
	for (size_t id = 0; id < profile->entries.count; id++) {
		const struct pd_entry *entry = &profile->entries.items[id];
		uint32_t key[] = { entry->event, labels.items[entry->thread] };

		track_by_entry[id] = pd_strings_add(tracks, PD_BYTES(key));
	}
	free(labels.items);
	pd_buf_release(&label);
	return track_by_entry;
}

void payload_write(struct pd_buf *out, const struct graph *graph, const struct settings *settings)
{
	pd_weight quantum = find_quantum(graph);
	struct packer packer = {
		.out = out,
		.compressor = libdeflate_alloc_compressor(1),
		.stack_numbers = pd_alloc(graph->profile.stacks.stacks.count, sizeof(uint32_t)),
	};
	struct pd_strings threads = { 0 }, tracks = { 0 };
	uint32_t *track_by_entry = find_tracks(&graph->profile, &threads, &tracks);

	if (!packer.compressor)
		pd_die("out of memory");
	manifest_add(&packer.bytes, graph, settings, quantum, &threads, &tracks);
	pd_buf_add_char(&packer.bytes, '\n');
	for (size_t i = 0; i < graph->order.count; i++) {
		uint32_t id = graph->order.items[i];
		const struct pd_entry *entry = graph_entry(graph, i);

		add_stack(&packer, graph, entry->stack);
		add_number(&packer.bytes, entry->weight / quantum);
		if (graph->differential)
			add_number(&packer.bytes, graph_before(graph, id) / quantum);
		if (track_by_entry && tracks.keys.count > 1)
			add_number(&packer.bytes, track_by_entry[id]);
		if (graph->timed)
			add_time(&packer, entry->time);
		if (graph->merged)
			add_number(&packer.bytes, entry->samples);
		if (packer.bytes.len >= PIECE_SIZE / 2)
			write_pieces(&packer);
	}
	write_pieces(&packer);

	libdeflate_free_compressor(packer.compressor);
	free(packer.stack_numbers);
	free(track_by_entry);
	pd_strings_release(&threads);
	pd_strings_release(&tracks);
	pd_buf_release(&packer.bytes);
	pd_buf_release(&packer.deflated);
}
