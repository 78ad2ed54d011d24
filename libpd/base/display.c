#include "base/display.h"

#include <locale.h>
#include <wchar.h>

/* The length of the harmless non-ASCII character at the start of the bytes, or 0. */
static size_t printable_length(const char *bytes, size_t len)
{
	static locale_t utf8;
	mbstate_t state = { 0 };
	locale_t previous;
	wchar_t code;
	size_t used;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0);
	previous = uselocale(utf8);
	used = mbrtowc(&code, bytes, len, &state);
	uselocale(previous);
	if (used > 4 || code < 0xa0 || code > 0x10ffff || (code & 0xfffe) == 0xfffe)
		return 0;
	if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
	    code == 0x200e || code == 0x200f || code == 0x61c)
		return 0;
	return used;
}

/* Spellings are indexed by ASCII code; NULL leaves a character as it is. */
static void add_spelled(struct pd_buf *out, struct pd_str name, const char *const spellings[128])
{
	size_t copied = 0;

	for (size_t i = 0; i < name.len;) {
		unsigned char byte = (unsigned char)name.ptr[i];
		bool plain = byte >= ' ' && byte < 0x7f;
		size_t kept = plain	    ? !spellings[byte]
			      : byte > 0x7f ? printable_length(name.ptr + i, name.len - i)
					    : 0;

		if (kept) {
			i += kept;
			continue;
		}
		pd_buf_add(out, name.ptr + copied, i - copied);
		if (plain)
			pd_buf_add_text(out, spellings[byte]);
		else
			pd_buf_printf(out, "%sx%02x", spellings['\\'] ? spellings['\\'] : "\\",
				      byte);
		copied = ++i;
	}
	if (copied < name.len)
		pd_buf_add(out, name.ptr + copied, name.len - copied);
}

void pd_add_printable(struct pd_buf *out, struct pd_str name)
{
	static const char *const unchanged[128];

	add_spelled(out, name, unchanged);
}

void pd_add_printable_lines(struct pd_buf *out, struct pd_str text)
{
	struct pd_str line, column;

	while (pd_str_split(&text, '\n', &line)) {
		while (pd_str_split(&line, '\t', &column)) {
			pd_add_printable(out, column);
			pd_buf_add_text(out, line.ptr ? "\t" : text.ptr ? "\n" : "");
		}
	}
}

void pd_add_cell(struct pd_buf *out, struct pd_str name)
{
	const char *end = name.ptr + name.len, *first = name.ptr, *digit;

	/* Some spreadsheets drop leading spaces before they look. */
	while (first < end && *first == ' ')
		first++;
	for (digit = first + (first < end);
	     digit < end && ((*digit >= '0' && *digit <= '9') || *digit == '.');)
		digit++;
	if (first < end && *first && strchr("=+-@\"", *first) && (*first != '-' || digit < end)) {
		pd_buf_printf(out, "%.*s\\x%02x", (int)(first - name.ptr), name.ptr, *first);
		name = pd_str_between(first + 1, end);
	}
	pd_add_printable(out, name);
}

void pd_add_xml(struct pd_buf *out, struct pd_str name)
{
	static const char *const entities[128] = {
		['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;",
	};

	add_spelled(out, name, entities);
}

void pd_add_json(struct pd_buf *out, struct pd_str name)
{
	static const char *const escapes[128] = {
		['"'] = "\\\"",	   ['\\'] = "\\\\",   ['<'] = "\\u003c",
		['>'] = "\\u003e", ['&'] = "\\u0026",
	};

	pd_buf_add_char(out, '"');
	add_spelled(out, name, escapes);
	pd_buf_add_char(out, '"');
}
