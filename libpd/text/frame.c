#include "text/frame.h"

enum {
	HEX_STRIDE = 16
};

static const char *const marks[] = { "", "_[k]", "_[j]", "_[i]" };

const char *pd_mark_text(enum pd_mark mark)
{
	return marks[mark];
}

enum pd_mark pd_mark_take(struct pd_str *frame)
{
	if (frame->len <= 4 || frame->ptr[frame->len - 1] != ']')
		return PD_MARK_NONE;
	for (enum pd_mark mark = PD_MARK_KERNEL; mark <= PD_MARK_INLINED; mark++) {
		if (!memcmp(frame->ptr + frame->len - 4, marks[mark], 4)) {
			frame->len -= 4;
			return mark;
		}
	}
	return PD_MARK_NONE;
}

/* With no branch and a fixed length, compilers check all the bytes at once. */
static bool are_hex_digits(const char bytes[static HEX_STRIDE])
{
	uint8_t others = 0;

	for (size_t i = 0; i < HEX_STRIDE; i++)
		others |=
			((uint8_t)(bytes[i] - '0') > 9) & ((uint8_t)((bytes[i] | 0x20) - 'a') > 5);
	return !others;
}

/* Split "...<separator>HEX" off the end of the text. */
static bool take_hex_suffix(struct pd_str *text, char separator, struct pd_str *digits)
{
	size_t start = text->len;

	/* A build id has 40 digits. */
	while (separator == '@' && start >= HEX_STRIDE &&
	       are_hex_digits(text->ptr + start - HEX_STRIDE))
		start -= HEX_STRIDE;
	while (start && pd_hex_value(text->ptr[start - 1]) >= 0)
		start--;
	if (!start || start == text->len || text->ptr[start - 1] != separator)
		return false;
	*digits = (struct pd_str){ text->ptr + start, text->len - start };
	text->len = start - 1;
	return true;
}

bool pd_raw_frame_parse(struct pd_str text, struct pd_raw_frame *frame)
{
	struct pd_str digits;

	if (!take_hex_suffix(&text, '+', &digits) || memchr(text.ptr, '`', text.len) ||
	    !pd_str_to_hex(digits, &frame->offset))
		return false;
	if (!take_hex_suffix(&text, '@', &frame->build_id))
		frame->build_id = PD_STR("");
	frame->object = text;
	return true;
}

enum pd_mark pd_object_mark(struct pd_str object)
{
	if (pd_str_is(object, "[kernel]") || pd_str_starts(object, "[module:") ||
	    pd_str_starts(object, "[bpf:"))
		return PD_MARK_KERNEL;
	return pd_str_is(object, "[jit]") ? PD_MARK_JIT : PD_MARK_NONE;
}

void pd_named_frame_parse(struct pd_str text, struct pd_named_frame *frame)
{
	struct pd_str first = PD_STR("");

	*frame = (struct pd_named_frame){ first, first, first, pd_mark_take(&text) };
	pd_str_split(&text, '`', &first);
	if (!pd_str_split(&text, '`', &frame->function)) {
		frame->function = first;
		return;
	}
	frame->object = first;
	if (text.ptr)
		frame->source = text;
}

bool pd_source_take_line(struct pd_str *source, uint64_t *line)
{
	const char *colon = memrchr(source->ptr, ':', source->len);

	if (!colon || !pd_str_to_u64(pd_str_between(colon + 1, source->ptr + source->len), line) ||
	    *line > INT32_MAX)
		return false;
	*source = pd_str_between(source->ptr, colon);
	return true;
}

/* The backtick after the object: the only one that is not before a digit. Else NULL. */
static const char *find_separator(const char *start, const char *end)
{
	const char *found = NULL;

	for (const char *at = start; (at = memchr(at, '`', (size_t)(end - at))); at++) {
		if (at + 1 < end && at[1] >= '0' && at[1] <= '9')
			continue;
		if (found || at == start || at + 1 == end)
			return NULL;
		found = at;
	}
	return found;
}

void pd_folded_frame_parse(struct pd_str text, struct pd_named_frame *frame)
{
	enum pd_mark mark = pd_mark_take(&text);
	const char *end = text.ptr + text.len, *tick = memrchr(text.ptr, '`', text.len);
	struct pd_str last = tick ? pd_str_between(tick + 1, end) : PD_STR("");
	uint64_t line;

	*frame = (struct pd_named_frame){ PD_STR(""), text, PD_STR(""), mark };
	if (tick && tick > text.ptr && pd_source_take_line(&last, &line)) {
		frame->source = pd_str_between(tick + 1, end);
		end = tick;
	}
	tick = tick ? find_separator(text.ptr, end) : NULL;
	if (tick) {
		frame->object = pd_str_between(text.ptr, tick);
		text.ptr = tick + 1;
	}
	frame->function = pd_str_between(text.ptr, end);
}
