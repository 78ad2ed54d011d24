#include "text/escape.h"

static const bool is_special[256] = {
	[0 ... ' '] = true, [';'] = true, ['\\'] = true, ['`'] = true, [0x7f] = true,
};

static void add_escaped(struct pd_buf *out, struct pd_str bytes, bool in_frame)
{
	char *to = pd_buf_room(out, bytes.len * 4);

	for (size_t i = 0; i < bytes.len; i++) {
		unsigned char byte = (unsigned char)bytes.ptr[i];

		if (!is_special[byte] || (byte == ' ' && i + 1 < bytes.len) ||
		    (!in_frame && (byte == ';' || byte == '`'))) {
			*to++ = (char)byte;
		} else if (byte == '\t' || byte == '\n' || byte == '\\') {
			*to++ = '\\';
			*to++ = byte == '\t' ? 't' : byte == '\n' ? 'n' : '\\';
		} else {
			*to++ = '\\';
			*to++ = 'x';
			*to++ = "0123456789abcdef"[byte >> 4];
			*to++ = "0123456789abcdef"[byte & 15];
		}
	}
	out->len = (size_t)(to - out->ptr);
}

void pd_escape(struct pd_buf *out, struct pd_str bytes)
{
	add_escaped(out, bytes, false);
}

void pd_escape_name(struct pd_buf *out, struct pd_str bytes)
{
	size_t start = out->len;

	add_escaped(out, bytes, true);
	/* A name that only looks marked must not read back as marked. */
	if (out->len - start >= 4 && !memcmp(out->ptr + out->len - 4, "_[", 2) &&
	    strchr("kji", out->ptr[out->len - 2]) && out->ptr[out->len - 1] == ']') {
		out->len--;
		pd_buf_add_text(out, "\\x5d");
	}
}

void pd_unescape(struct pd_buf *out, struct pd_str text)
{
	const char *backslash;

	while (text.len && (backslash = memchr(text.ptr, '\\', text.len))) {
		uint64_t code;

		pd_buf_add_str(out, pd_str_between(text.ptr, backslash));
		text = pd_str_between(backslash + 1, text.ptr + text.len);
		if (pd_str_skip(&text, "t")) {
			code = '\t';
		} else if (pd_str_skip(&text, "n")) {
			code = '\n';
		} else if (text.len >= 3 && *text.ptr == 'x' &&
			   pd_str_to_hex((struct pd_str){ text.ptr + 1, 2 }, &code)) {
			text = pd_str_between(text.ptr + 3, text.ptr + text.len);
		} else {
			pd_str_skip(&text, "\\");
			code = '\\';
		}
		pd_buf_add_char(out, (char)code);
	}
	pd_buf_add_str(out, text);
}
