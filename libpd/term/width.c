#include "term/width.h"

#include <locale.h>
#include <wchar.h>

/* The width of the character that starts the text, and its length in *bytes. */
static size_t character_width(struct pd_str text, size_t *bytes)
{
	static locale_t utf8;
	mbstate_t state = { 0 };
	wchar_t character = 0;
	locale_t previous;
	int width;

	*bytes = 1;
	if ((unsigned char)text.ptr[0] < 0x80)
		return 1;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	*bytes = mbrtowc(&character, text.ptr, text.len, &state);
	width = wcwidth(character);
	uselocale(previous);
	if (*bytes > text.len)
		*bytes = 1;
	return width < 0 ? 1 : (size_t)width;
}

struct pd_str pd_take_columns(struct pd_str text, size_t *columns)
{
	size_t taken = 0, bytes;

	while (taken < text.len) {
		struct pd_str rest = { text.ptr + taken, text.len - taken };
		size_t width = character_width(rest, &bytes);

		if (width > *columns)
			break;
		*columns -= width;
		taken += bytes;
	}
	return (struct pd_str){ text.ptr, taken };
}

size_t pd_width(struct pd_str text)
{
	size_t left = SIZE_MAX;
	unsigned char bits = 0;

	for (size_t i = 0; i < text.len; i++)
		bits |= (unsigned char)text.ptr[i];
	if (bits < 0x80)
		return text.len;
	pd_take_columns(text, &left);
	return SIZE_MAX - left;
}
