#include "base/str.h"

int pd_str_compare(struct pd_str a, struct pd_str b)
{
	size_t shared = a.len < b.len ? a.len : b.len;
	int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

struct pd_str pd_str_trim(struct pd_str str)
{
	while (str.len && is_blank(str.ptr[str.len - 1]))
		str.len--;
	while (str.len && is_blank(*str.ptr)) {
		str.ptr++;
		str.len--;
	}
	return str;
}

struct pd_str pd_str_basename(struct pd_str path)
{
	const char *slash = path.len ? memrchr(path.ptr, '/', path.len) : NULL;

	return slash ? pd_str_between(slash + 1, path.ptr + path.len) : path;
}

bool pd_str_to_u64(struct pd_str str, uint64_t *value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < str.len; i++) {
		unsigned digit = (unsigned char)str.ptr[i] - (unsigned)'0';

		if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	*value = sum;
	return str.len > 0;
}

const uint8_t pd_hex_values_plus_one[256] = {
	['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

bool pd_str_to_hex(struct pd_str str, uint64_t *value)
{
	uint64_t sum = 0;
	int all_digits = 0;

	while (str.len > 16 && pd_str_skip(&str, "0"))
		;
	if (!str.len || str.len > 16)
		return false;
	for (size_t i = 0; i < str.len; i++) {
		int digit = pd_hex_value(str.ptr[i]);

		all_digits |= digit;
		sum = sum << 4 | (unsigned)digit;
	}
	if (all_digits >= 0)
		*value = sum;
	return all_digits >= 0;
}
