/* A view of bytes that someone else owns. It may hold NULs and need not end in one. */
#ifndef PD_BASE_STR_H
#define PD_BASE_STR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct pd_str {
	const char *ptr;
	size_t len;
};

#define PD_STR(literal) ((struct pd_str){ "" literal, sizeof(literal) - 1 })
/* The bytes of an array or struct with no padding, as the key of a table. */
#define PD_BYTES(object) ((struct pd_str){ (const char *)&(object), sizeof(object) })
/* The arguments for a "%.*s". */
#define PD_STR_ARG(str) (int)(str).len, (str).ptr ? (str).ptr : ""

static inline struct pd_str pd_str(const char *text)
{
	return (struct pd_str){ text, strlen(text) };
}

static inline struct pd_str pd_str_between(const char *start, const char *end)
{
	return (struct pd_str){ start, (size_t)(end - start) };
}

static inline bool pd_str_equal(struct pd_str a, struct pd_str b)
{
	return a.len == b.len && (!a.len || !memcmp(a.ptr, b.ptr, a.len));
}

static inline bool pd_str_is(struct pd_str str, const char *text)
{
	return pd_str_equal(str, pd_str(text));
}

static inline bool pd_str_starts(struct pd_str str, const char *prefix)
{
	size_t len = strlen(prefix);

	return str.len >= len && !memcmp(str.ptr, prefix, len);
}

static inline bool pd_str_ends(struct pd_str str, const char *suffix)
{
	size_t len = strlen(suffix);

	return str.len >= len && !memcmp(str.ptr + str.len - len, suffix, len);
}

/* Remove a prefix, if it is there. */
static inline bool pd_str_skip(struct pd_str *str, const char *prefix)
{
	if (!pd_str_starts(*str, prefix))
		return false;
	str->ptr += strlen(prefix);
	str->len -= strlen(prefix);
	return true;
}

/* Take the next piece off *rest: "while (pd_str_split(&rest, ';', &piece))". N separators give
 * N + 1 pieces, empty ones too; after the last, rest->ptr is NULL. */
static inline bool pd_str_split(struct pd_str *rest, char separator, struct pd_str *piece)
{
	const char *found;

	if (!rest->ptr)
		return false;
	found = memchr(rest->ptr, separator, rest->len);
	if (!found) {
		*piece = *rest;
		*rest = (struct pd_str){ 0 };
		return true;
	}
	*piece = pd_str_between(rest->ptr, found);
	*rest = pd_str_between(found + 1, rest->ptr + rest->len);
	return true;
}

/* The value of a hexadecimal digit, or -1. A table, as a branch here is a guess at each digit. */
static inline int pd_hex_value(char digit)
{
	extern const uint8_t pd_hex_values_plus_one[256];

	return pd_hex_values_plus_one[(unsigned char)digit] - 1;
}

/* Byte order, as strcmp. */
int pd_str_compare(struct pd_str a, struct pd_str b);
/* Without spaces, tabs and carriage returns at either end. */
struct pd_str pd_str_trim(struct pd_str str);
/* What follows the last slash. */
struct pd_str pd_str_basename(struct pd_str path);
/* The whole string must be digits that fit; no sign, no blanks, no "0x". */
bool pd_str_to_u64(struct pd_str str, uint64_t *value);
bool pd_str_to_hex(struct pd_str str, uint64_t *value);

#endif
