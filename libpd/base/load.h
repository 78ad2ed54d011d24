/* Loads integers from bytes of any alignment and either byte order. The caller checks the bounds.
 */
#ifndef PD_BASE_LOAD_H
#define PD_BASE_LOAD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Values for `swapped` where a format fixes the byte order. */
#define PD_FROM_LITTLE_ENDIAN (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
#define PD_FROM_BIG_ENDIAN (__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__)

static inline uint64_t pd_load_u64(const void *bytes, bool swapped)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return swapped ? __builtin_bswap64(value) : value;
}

static inline uint32_t pd_load_u32(const void *bytes, bool swapped)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return swapped ? __builtin_bswap32(value) : value;
}

static inline uint16_t pd_load_u16(const void *bytes, bool swapped)
{
	uint16_t value;

	memcpy(&value, bytes, sizeof(value));
	return swapped ? __builtin_bswap16(value) : value;
}

/* A number of 1, 2, 4 or 8 bytes. */
static inline uint64_t pd_load(const void *bytes, size_t size, bool swapped)
{
	switch (size) {
	case 1:
		return *(const uint8_t *)bytes;
	case 2:
		return pd_load_u16(bytes, swapped);
	case 4:
		return pd_load_u32(bytes, swapped);
	default:
		return pd_load_u64(bytes, swapped);
	}
}

#endif
