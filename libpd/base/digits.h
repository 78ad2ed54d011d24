/* Numbers as text, eight digits at a time, as they are most of a stream. Each function returns the
 * end of the number, and may write PD_DIGITS_ROOM bytes. */
#ifndef PD_BASE_DIGITS_H
#define PD_BASE_DIGITS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define PD_EACH_BYTE UINT64_C(0x0101010101010101)

enum {
	PD_DIGITS_ROOM = 24,
	PD_EIGHT_DIGITS = 100000000
};

/* The digits of a number below PD_EIGHT_DIGITS, one in each byte, the first in the lowest. The
 * multiplications divide all lanes at once, by 100 and then by 10. */
static inline uint64_t pd_spread_decimal(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return (twos - 10 * tens) << 8 | tens;
}

static inline char *pd_put_spread(char *out, uint64_t digits, int skipped)
{
	digits = htole64((digits + '0' * PD_EACH_BYTE) >> 8 * skipped);
	memcpy(out, &digits, sizeof(digits));
	return out + 8 - skipped;
}

/* With leading zeroes. */
static inline char *pd_put_eight_digits(char *out, uint32_t number)
{
	return pd_put_spread(out, pd_spread_decimal(number), 0);
}

static inline char *pd_put_small_decimal(char *out, uint32_t number)
{
	uint64_t digits = pd_spread_decimal(number);

	return pd_put_spread(out, digits, __builtin_ctzll(digits | UINT64_C(1) << 56) / 8);
}

static inline char *pd_put_decimal(char *out, uint64_t number)
{
	uint64_t high = number / PD_EIGHT_DIGITS;

	if (!high)
		return pd_put_small_decimal(out, number);
	if (high < PD_EIGHT_DIGITS)
		out = pd_put_small_decimal(out, high);
	else
		out = pd_put_eight_digits(pd_put_small_decimal(out, high / PD_EIGHT_DIGITS),
					  high % PD_EIGHT_DIGITS);
	return pd_put_eight_digits(out, number % PD_EIGHT_DIGITS);
}

static inline void pd_put_eight_hex_digits(char *out, uint32_t number)
{
	uint64_t digits = number, letters;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 15 * PD_EACH_BYTE;
	letters = (digits + 6 * PD_EACH_BYTE) >> 4 & PD_EACH_BYTE;
	digits = htobe64(digits + '0' * PD_EACH_BYTE + letters * ('a' - '0' - 10));
	memcpy(out, &digits, sizeof(digits));
}

static inline char *pd_put_hex(char *out, uint64_t number)
{
	unsigned unused_bits = __builtin_clzll(number | 1) & ~3U;

	pd_put_eight_hex_digits(out, number << unused_bits >> 32);
	if (unused_bits < 32)
		pd_put_eight_hex_digits(out + 8, number << unused_bits);
	return out + 16 - unused_bits / 4;
}

#endif
