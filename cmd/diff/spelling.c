#include "cmd/diff/spelling.h"

#include <ctype.h>

static struct pd_str from(struct pd_str text, size_t offset)
{
	return (struct pd_str){ text.ptr + offset, text.len - offset };
}

static bool contains(struct pd_str text, const char *part)
{
	return memmem(text.ptr, text.len, part, strlen(part));
}

static bool drop_end(struct pd_str *text, const char *end)
{
	if (text->len <= strlen(end) || !pd_str_ends(*text, end))
		return false;
	text->len -= strlen(end);
	return true;
}

/* Remove a separator and the digits after it from the end. */
static bool drop_number(struct pd_str *text, const char *separator, int (*is_digit)(int))
{
	struct pd_str rest = *text;

	while (rest.len && is_digit((unsigned char)rest.ptr[rest.len - 1]))
		rest.len--;
	if (rest.len == text->len || !drop_end(&rest, separator))
		return false;
	*text = rest;
	return true;
}

void spelling_add_without_hex(struct pd_buf *out, struct pd_str text)
{
	while (text.len) {
		size_t end = 2;

		if (pd_str_starts(text, "0x"))
			while (end < text.len && isxdigit((unsigned char)text.ptr[end]))
				end++;
		if (end > 2)
			pd_buf_add_text(out, "0x...");
		else
			pd_buf_add_char(out, *text.ptr);
		text = from(text, end > 2 ? end : 1);
	}
}

/* The character that an escape at the start of the text stands for, having passed it; or 0. */
static char take_rust_escape(struct pd_str *text)
{
	static const char *const escapes[] = { "$LT$", "$GT$", "$LP$", "$RP$",
					       "$RF$", "$BP$", "$SP$", "$C$" };
	uint64_t code;

	for (size_t i = 0; i < PD_COUNT(escapes); i++)
		if (pd_str_skip(text, escapes[i]))
			return "<>()&*@,"[i];
	if (text->len < 5 || !pd_str_starts(*text, "$u") || text->ptr[4] != '$' ||
	    !pd_str_to_hex((struct pd_str){ text->ptr + 2, 2 }, &code) || code < ' ' || code > '~')
		return 0;
	*text = from(*text, 5);
	return (char)code;
}

void spelling_add_unescaped(struct pd_buf *out, struct pd_str name)
{
	bool escaped = contains(name, "$LT$") || contains(name, "$u7b$");

	if (escaped && pd_str_starts(name, "_$"))
		name = from(name, 1);
	while (name.len) {
		char byte;

		if (pd_str_skip(&name, "::") || (escaped && pd_str_skip(&name, ".."))) {
			pd_buf_add_text(out, "::");
			/* A part may not start with an escape, so rustc puts this first. */
			if (pd_str_starts(name, "_<impl ") || pd_str_starts(name, "_{{") ||
			    (escaped && pd_str_starts(name, "_$")))
				name = from(name, 1);
			continue;
		}
		byte = escaped ? take_rust_escape(&name) : 0;
		if (!byte) {
			byte = *name.ptr;
			name = from(name, 1);
		}
		pd_buf_add_char(out, byte);
	}
}

static bool drop_one_suffix(struct pd_str *name, bool *is_fragment)
{
	static const char *const copies[] = { ".isra.",	 ".constprop.",	  ".lto_priv.",
					      ".clone.", ".specialized.", ".__uniq." };

	if (drop_end(name, ".cold") || drop_number(name, ".cold.", isdigit) ||
	    drop_number(name, ".part.", isdigit)) {
		*is_fragment = true;
		return true;
	}
	for (size_t i = 0; i < PD_COUNT(copies); i++)
		if (drop_number(name, copies[i], isdigit))
			return true;
	return drop_number(name, ".llvm.", isxdigit) || drop_end(name, ".localalias");
}

bool spelling_drop_suffixes(struct pd_str *name)
{
	bool is_fragment = false;

	while (drop_one_suffix(name, &is_fragment))
		;
	return is_fragment;
}

/* Code with no name is shown as its object in brackets, and perf has other names for some. */
static struct pd_str object_key(struct pd_str name)
{
	while (pd_str_ends(name, "]") && pd_str_skip(&name, "["))
		name.len--;
	if (pd_str_is(name, "kernel.kallsyms"))
		return PD_STR("kernel");
	if (pd_str_starts(name, "perf-") && pd_str_ends(name, ".map"))
		return PD_STR("jit");
	pd_str_skip(&name, "module:");
	return name;
}

void spelling_add_key(struct pd_buf *out, struct pd_str name)
{
	if (pd_str_starts(name, "[") && pd_str_ends(name, "]")) {
		pd_buf_add_char(out, '[');
		pd_buf_add_str(out, object_key(name));
		pd_buf_add_char(out, ']');
		return;
	}
	if (contains(name, "/") && contains(name, ":"))
		pd_str_skip(&name, "L"); /* a Java class, spelled as a type */
	if (pd_str_ends(name, "operator()"))
		name.len -= strlen("()");
	for (size_t i = 0; i < name.len; i++)
		if (name.ptr[i] != '"' && name.ptr[i] != '\'')
			pd_buf_add_char(out, name.ptr[i] == ';' ? ':' : name.ptr[i]);
}

void spelling_add_alias_key(struct pd_buf *out, struct pd_str name)
{
	pd_str_skip(&name, "__GI_");
	if (pd_str_starts(name, "__") || pd_str_starts(name, "_IO_")) {
		while (pd_str_skip(&name, "_"))
			;
		if (!pd_str_skip(&name, "libc_") && pd_str_skip(&name, "IO_"))
			pd_str_skip(&name, "new_");
		if (!drop_end(&name, "_impl"))
			drop_number(&name, "_alias_", isdigit);
		if (pd_str_skip(&name, "memmove_"))
			pd_buf_add_text(out, "memcpy_");
	}
	pd_buf_add_str(out, pd_str_is(name, "cfree") ? PD_STR("free") : name);
}

bool spelling_is_cut(struct pd_str name, struct pd_str *stem)
{
	size_t depth = 0;

	for (size_t i = 0; i < name.len; i++) {
		struct pd_str ahead = { name.ptr, i };

		if (name.ptr[i] == '<' || name.ptr[i] == '{') {
			if (pd_str_ends(ahead, "operator") || pd_str_ends(ahead, "operator<"))
				continue;
			if (!depth++)
				*stem = ahead;
		} else if (depth && (name.ptr[i] == '>' || name.ptr[i] == '}')) {
			depth--;
		}
	}
	if (!depth || !stem->len)
		return false;
	if (pd_str_ends(name, "::{lambda") && stem->len + strlen("{lambda") == name.len)
		*stem = name;
	return true;
}
