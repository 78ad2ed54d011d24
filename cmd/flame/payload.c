#include "payload.h"

#include <libdeflate.h>

#include "cli/output.h"
#include "manifest.h"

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
	const struct stack *last_stack;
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

static void add_stack(struct packer *packer, const struct profile *profile, uint32_t id)
{
	const struct stack stack = profile->stacks.items[id];
	uint32_t level = 0;

	add_number(&packer->bytes, packer->stack_numbers[id]);
	if (packer->stack_numbers[id])
		return;
	if (packer->last_stack)
		level = stacks_shared(profile, packer->last_stack, &stack, false);
	add_number(&packer->bytes, level);
	add_number(&packer->bytes, stack_depth(&stack) - level);
	for (; level < stack_depth(&stack); level++)
		add_number(&packer->bytes, stack_name(profile, &stack, level, false));
	packer->stack_numbers[id] = ++packer->stacks_written;
	packer->last_stack = &profile->stacks.items[id];
}

static void add_time(struct packer *packer, uint64_t nanoseconds)
{
	uint64_t time = nanoseconds / 1000, last = packer->last_time;

	add_number(&packer->bytes, time >= last ? 2 * (time - last) : 2 * (last - time) - 1);
	packer->last_time = time;
}

/* The largest power of ten, up to one whole unit, that divides every weight. */
static pd_weight find_quantum(const struct profile *profile)
{
	pd_weight quantum = PD_WEIGHT_ONE;

	for (size_t i = 0; i < profile->entries.count; i++) {
		const struct entry *entry = &profile->entries.items[i];

		while (entry->weight % quantum || entry->before % quantum)
			quantum /= 10;
	}
	return quantum;
}

void payload_write(struct pd_buf *out, const struct profile *profile,
		   const struct settings *settings)
{
	pd_weight quantum = find_quantum(profile);
	struct packer packer = {
		.out = out,
		.compressor = libdeflate_alloc_compressor(1),
		.stack_numbers = pd_alloc(profile->stacks.count, sizeof(uint32_t)),
	};

	if (!packer.compressor)
		pd_die("out of memory");
	manifest_add(&packer.bytes, profile, settings, quantum);
	pd_buf_add_char(&packer.bytes, '\n');
	for (size_t i = 0; i < profile->entries.count; i++) {
		const struct entry *entry = &profile->entries.items[i];

		add_stack(&packer, profile, entry->stack);
		add_number(&packer.bytes, entry->weight / quantum);
		if (profile->differential)
			add_number(&packer.bytes, entry->before / quantum);
		if (profile->tracks.count > 1)
			add_number(&packer.bytes, entry->track);
		if (profile->timed)
			add_time(&packer, entry->time);
		if (packer.bytes.len >= PIECE_SIZE / 2)
			write_pieces(&packer);
	}
	write_pieces(&packer);

	libdeflate_free_compressor(packer.compressor);
	free(packer.stack_numbers);
	pd_buf_release(&packer.bytes);
	pd_buf_release(&packer.deflated);
}
