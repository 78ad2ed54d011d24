#include "symbols/names/demangle.h"

#include <ctype.h>
#include <setjmp.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* Fedora, RHEL, Alpine */
#endif

#include "symbols/names/shorten.h"

enum {
	MAX_SYMBOL_BYTES = 16 << 10, /* libiberty's stack use follows this */
	MAX_NAME_BYTES = 1 << 20,    /* back references can double a name with every few bytes */
};

typedef int (*demangler)(const char *symbol, int options, demangle_callbackref sink, void *context);

struct sink {
	struct pd_buf *name;
	jmp_buf too_long;
};

static void collect(const char *piece, size_t len, void *context)
{
	struct sink *sink = context;

	if (sink->name->len + len > MAX_NAME_BYTES)
		longjmp(sink->too_long, 1);
	pd_buf_add(sink->name, piece, len);
}

static bool attempt(demangler demangle, const char *symbol, int options, struct pd_buf *name)
{
	struct sink sink = { .name = name };

	name->len = 0;
	if (setjmp(sink.too_long))
		return false;
	return demangle(symbol, options, collect, &sink);
}

static void add_utf8(struct pd_buf *out, uint32_t code)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	pd_buf_add_char(out, (char)(leads[more] | code >> 6 * more));
	while (more--)
		pd_buf_add_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* Take an escape of Rust's legacy scheme, such as "$LT$" or "$uf6$", off the text. 0 if none. */
static uint32_t take_rust_escape(struct pd_str *text)
{
	static const char *const named[] = { "@$SP$", "*$BP$", "&$RF$", "<$LT$",
					     ">$GT$", "($LP$", ")$RP$", ",$C$" };
	struct pd_str rest = *text, digits;
	uint64_t code;

	for (size_t i = 0; i < PD_COUNT(named); i++)
		if (pd_str_skip(text, named[i] + 1))
			return (unsigned char)*named[i];
	if (!pd_str_skip(&rest, "$u") || !pd_str_split(&rest, '$', &digits) || !rest.ptr ||
	    !pd_str_to_hex(digits, &code) || code < ' ' || code > 0x10ffff)
		return 0;
	*text = rest;
	return (uint32_t)code;
}

/* libiberty stops decoding a part of a path at its first letter beyond ASCII. */
static void decode_rust_escapes(struct pd_buf *name)
{
	struct pd_buf escaped = *name;
	uint32_t code;

	*name = (struct pd_buf){ 0 };
	for (struct pd_str rest = pd_buf_str(&escaped); rest.len;) {
		if (pd_str_skip(&rest, "..")) {
			pd_buf_add_text(name, "::");
		} else if ((code = take_rust_escape(&rest))) {
			add_utf8(name, code);
		} else {
			pd_buf_add_char(name, *rest.ptr++);
			rest.len--;
		}
	}
	pd_buf_release(&escaped);
}

static bool add_rust(struct pd_buf *out, const char *symbol, enum pd_name_form form,
		     struct pd_buf *name)
{
	if (!attempt(rust_demangle_callback, symbol, form == PD_NAME_FULL ? DMGL_VERBOSE : 0, name))
		return false;
	if (symbol[1] == 'Z' && strstr(pd_buf_cstr(name), "$u"))
		decode_rust_escapes(name);
	if (form == PD_NAME_FULL)
		pd_buf_add_str(out, pd_buf_str(name));
	else
		pd_add_short_name(out, pd_buf_str(name));
	return true;
}

static bool add_cxx(struct pd_buf *out, const char *symbol, enum pd_name_form form,
		    struct pd_buf *name)
{
	/* With its own limit, libiberty refuses any symbol over 1024 bytes. */
	int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (form == PD_NAME_FULL ? DMGL_PARAMS : 0);
	size_t start = out->len;

	if (!attempt(cplus_demangle_v3_callback, symbol, options, name))
		return false;
	if (form == PD_NAME_FULL) {
		pd_buf_add_str(out, pd_buf_str(name));
	} else {
		pd_add_short_name(out, pd_buf_str(name));
		pd_name_lambda_member(out, start);
		pd_buf_add_text(out, strchrnul(symbol, '.'));
	}
	return true;
}

static bool add_mangled(struct pd_buf *out, struct pd_str symbol, enum pd_name_form form)
{
	struct pd_buf name = { 0 };
	char *text;
	bool done;

	if (symbol.len > MAX_SYMBOL_BYTES ||
	    (!pd_str_starts(symbol, "_Z") && !pd_str_starts(symbol, "_R")))
		return false;
	text = pd_strndup(symbol.ptr, symbol.len);
	/* Rust first: its legacy symbols are valid C++ ones too. */
	done = add_rust(out, text, form, &name) || add_cxx(out, text, form, &name);
	free(text);
	pd_buf_release(&name);
	return done;
}

static struct pd_str without_version(struct pd_str symbol)
{
	size_t len = symbol.len;

	for (size_t i = symbol.len; i-- > 1;) {
		char byte = symbol.ptr[i];

		if (byte == '@')
			len = i;
		else if (!isalnum((unsigned char)byte) && byte != '_' && byte != '.')
			break;
	}
	return (struct pd_str){ symbol.ptr, len };
}

void pd_add_demangled(struct pd_buf *out, struct pd_str symbol, enum pd_name_form form)
{
	struct pd_str bare = without_version(symbol);

	if (!add_mangled(out, bare, form)) {
		if (form == PD_NAME_FULL || !pd_add_short_go_name(out, bare))
			pd_buf_add_str(out, bare);
	}
	if (bare.len < symbol.len && pd_str_ends(symbol, "@plt"))
		pd_buf_add_text(out, "@plt");
}
