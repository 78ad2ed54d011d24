/* Reads numbers from untrusted bytes of any alignment and either byte order. A read past the end
 * gives zeroes and sets `overrun`, so that a parser checks once, when it is done. */
#ifndef PD_PERF_CURSOR_H
#define PD_PERF_CURSOR_H

#include "base/load.h"
#include "base/str.h"

struct pd_cursor {
	const char *next, *end;
	bool swapped, overrun;
};

/* An array of 64-bit numbers, still in place. */
struct pd_words {
	const char *bytes;
	size_t count;
	bool swapped;
};

/* Compilers of the other byte order lay bit fields out from the other end of a word. This moves
 * fields of these widths to where this machine has them. */
static inline uint64_t pd_mirror_bit_fields(uint64_t word, const uint8_t *widths, size_t count)
{
	const bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
	uint64_t mirrored = 0;

	for (size_t i = 0, low = 0; i < count; low += widths[i++]) {
		size_t high = 64 - low - widths[i];
		uint64_t field = word >> (little ? high : low) & ((UINT64_C(1) << widths[i]) - 1);

		mirrored |= field << (little ? low : high);
	}
	return mirrored;
}

static inline uint64_t pd_word(const struct pd_words *words, size_t index)
{
	return pd_load_u64(words->bytes + 8 * index, words->swapped);
}

static inline struct pd_cursor pd_cursor(struct pd_str bytes, bool swapped)
{
	const char *start = bytes.ptr ? bytes.ptr : "";

	return (struct pd_cursor){ start, start + bytes.len, swapped, false };
}

static inline size_t pd_cursor_left(const struct pd_cursor *cursor)
{
	return (size_t)(cursor->end - cursor->next);
}

static inline struct pd_str pd_take_bytes(struct pd_cursor *cursor, uint64_t len)
{
	if (__builtin_expect(len > pd_cursor_left(cursor), 0)) {
		cursor->overrun = true;
		cursor->next = cursor->end;
		len = 0;
	}
	cursor->next += len;
	return (struct pd_str){ cursor->next - len, len };
}

static inline uint64_t pd_take_u64(struct pd_cursor *cursor)
{
	struct pd_str bytes = pd_take_bytes(cursor, 8);

	return bytes.len ? pd_load_u64(bytes.ptr, cursor->swapped) : 0;
}

static inline uint32_t pd_take_u32(struct pd_cursor *cursor)
{
	struct pd_str bytes = pd_take_bytes(cursor, 4);

	return bytes.len ? pd_load_u32(bytes.ptr, cursor->swapped) : 0;
}

static inline uint16_t pd_take_u16(struct pd_cursor *cursor)
{
	struct pd_str bytes = pd_take_bytes(cursor, 2);

	return bytes.len ? pd_load_u16(bytes.ptr, cursor->swapped) : 0;
}

/* `count` items of `width` words each. */
static inline struct pd_words pd_take_words(struct pd_cursor *cursor, uint64_t count, size_t width)
{
	struct pd_str bytes =
		pd_take_bytes(cursor, count > UINT32_MAX ? UINT64_MAX : count * width * 8);

	return (struct pd_words){ bytes.ptr, bytes.len / 8, cursor->swapped };
}

/* Takes `len` bytes, and gives those before the first NUL. */
static inline struct pd_str pd_take_padded(struct pd_cursor *cursor, uint64_t len)
{
	struct pd_str bytes = pd_take_bytes(cursor, len);

	return (struct pd_str){ bytes.ptr, strnlen(bytes.ptr, bytes.len) };
}

#endif
