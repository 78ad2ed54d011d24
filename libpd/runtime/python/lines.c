/* The three forms of a code object's line table. */
#include "runtime/python/python.h"

/* Pairs of a step in bytes and a step in lines. In 3.9 a pair leads to the next line's start;
 * in 3.10 it is the next range, which has no line if its step is -128. */
static int64_t line_from_pairs(int minor, struct pd_str table, int64_t line, int64_t offset)
{
	for (size_t i = 0; i + 1 < table.len; i += 2) {
		int step = ((uint8_t)table.ptr[i + 1] ^ 128) - 128;

		offset -= (uint8_t)table.ptr[i];
		if (minor == 9 && offset < 0)
			break;
		line += minor == 10 && step == -128 ? 0 : step;
		if (offset < 0)
			break;
	}
	return line;
}

static int64_t signed_varint(const char *at, const char *end)
{
	uint64_t value = 0;

	for (unsigned shift = 0; at < end && shift < 32; shift += 6) {
		value |= (uint64_t)(*at & 63) << shift;
		if (!(*at++ & 64))
			break;
	}
	return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only the first byte of an entry has its top bit set. It holds a form and a length. */
static int64_t line_from_locations(struct pd_str table, int64_t line, int64_t offset)
{
	for (const char *at = table.ptr, *end = at + table.len; at < end && offset >= 0; at++) {
		int form = *at >> 3 & 15;

		if (!(*at & 128))
			continue;
		if (form == 13 || form == 14)
			line += signed_varint(at + 1, end);
		else if (form >= 10 && form <= 12)
			line += form - 10;
		offset -= 2 * ((*at & 7) + 1);
	}
	return line;
}

uint32_t pd_python_line(int minor, struct pd_str table, int32_t first_line, int64_t offset)
{
	int64_t line = offset < 0   ? first_line
		       : minor < 11 ? line_from_pairs(minor, table, first_line, offset)
				    : line_from_locations(table, first_line, offset);

	return line > 0 && line <= INT32_MAX ? line : 0;
}
