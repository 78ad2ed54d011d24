#include "text/script/frame.h"

#include <ctype.h>

#include "text/escape.h"
#include "text/frame.h"
#include "text/script/extras.h"
#include "text/script/name.h"

static bool contains(struct pd_str text, const char *part)
{
	return memmem(text.ptr, text.len, part, strlen(part));
}

static size_t count_hex_digits(struct pd_str text)
{
	size_t count = 0;

	while (count < text.len && isxdigit((unsigned char)text.ptr[count]))
		count++;
	return count;
}

/* Both the symbol and the object may hold parentheses: "f(int) (/a (b)/c (deleted))". */
static const char *find_object(struct pd_str text)
{
	size_t depth = 0;

	if (!pd_str_ends(text, ")"))
		return NULL;
	for (const char *at = text.ptr + text.len - 1; at > text.ptr; at--) {
		depth += (*at == ')') - (*at == '(');
		if (*at == '(' && isblank((unsigned char)at[-1]) && (!depth || at[1] == '/'))
			return at;
		if (!depth)
			return memmem(text.ptr, text.len, "(/", 2);
	}
	return NULL;
}

static struct pd_str without_offset(struct pd_str symbol)
{
	struct pd_str name = symbol;

	while (name.len && isxdigit((unsigned char)name.ptr[name.len - 1]))
		name.len--;
	if (name.len == symbol.len || !pd_str_ends(name, "+0x"))
		return symbol;
	name.len -= strlen("+0x");
	return name;
}

bool pd_script_frame_parse(struct pd_str line, struct pd_script_frame *frame)
{
	const char *object, *end;
	size_t digits;

	line = pd_str_trim(line);
	digits = count_hex_digits(line);
	if (!digits || digits > PD_SCRIPT_COLUMN ||
	    (digits < line.len && !isblank((unsigned char)line.ptr[digits])))
		return false;
	end = line.ptr + line.len;
	frame->address = (struct pd_str){ line.ptr, digits };
	line = pd_str_between(line.ptr + digits, end);
	object = find_object(line);
	frame->object = object ? without_offset(pd_str_between(object + 1, end - 1)) : PD_STR("");
	if (pd_str_ends(frame->object, " (deleted)"))
		frame->object.len -= strlen(" (deleted)");
	frame->symbol = without_offset(pd_str_trim(pd_str_between(line.ptr, object ?: end)));
	/* Old versions of perf print an empty name, which stackcollapse-perf.pl makes a space. */
	if (!frame->symbol.len && object && object - line.ptr > 1)
		frame->symbol = PD_STR(" ");
	return true;
}

bool pd_script_frame_find(struct pd_str rest, struct pd_script_frame *frame)
{
	const char *end, *found = NULL;

	rest = pd_script_drop_extras(rest);
	end = rest.ptr + rest.len;
	/* A data address or a tracepoint's arguments may come first. The sampled address is the
	 * last one that fills a column of its width. */
	for (const char *at = rest.ptr; at < end;) {
		const char *gap = at;
		size_t digits;

		while (at < end && isblank((unsigned char)*at))
			at++;
		digits = count_hex_digits(pd_str_between(at, end));
		if (digits && at + digits - gap > PD_SCRIPT_COLUMN &&
		    (at + digits == end ||
		     (at[digits] == ' ' && !pd_str_starts(pd_str_between(at + digits, end), " |"))))
			found = at;
		while (at < end && !isblank((unsigned char)*at))
			at++;
	}
	if (found)
		return pd_script_frame_parse(pd_str_between(found, end), frame);
	return pd_script_frame_parse(rest, frame) && frame->object.len;
}

static bool is_core_kernel(struct pd_str file)
{
	return pd_str_starts(file, "[kernel.") || pd_str_starts(file, "vmlinux");
}

static enum pd_mark mark_of(struct pd_str file, struct pd_str address,
			    const struct pd_script_style *style)
{
	bool module = pd_str_ends(file, ".ko") || contains(file, ".ko.") ||
		      (pd_str_starts(file, "[") && address.len == PD_SCRIPT_COLUMN &&
		       pd_str_starts(address, "ffff") && !pd_str_is(file, "[vsyscall]"));

	if (is_core_kernel(file) || module || pd_str_starts(file, "bpf_prog_"))
		return style->no_kernel_marks ? PD_MARK_NONE : PD_MARK_KERNEL;
	if ((pd_str_starts(file, "perf-") && pd_str_ends(file, ".map")) ||
	    pd_str_starts(file, "jitted-") || pd_str_starts(file, "[JIT]"))
		return style->no_jit_marks ? PD_MARK_NONE : PD_MARK_JIT;
	return PD_MARK_NONE;
}

static void add_frame(struct pd_buf *out, struct pd_str file, struct pd_str name, enum pd_mark mark)
{
	pd_escape_name(out, is_core_kernel(file) ? PD_STR("[kernel]") : file);
	pd_buf_add_char(out, '`');
	pd_escape_name(out, name);
	pd_buf_add_text(out, pd_mark_text(mark));
}

void pd_script_frame_add(struct pd_buf *out, const struct pd_script_frame *frame, bool in_java,
			 const struct pd_script_style *style)
{
	bool inlined = pd_str_is(frame->object, "inlined");
	struct pd_str file = inlined || pd_str_is(frame->object, "[unknown]")
				     ? PD_STR("")
				     : pd_str_basename(frame->object);
	enum pd_mark mark = inlined && !style->no_inlined_marks
				    ? PD_MARK_INLINED
				    : mark_of(file, frame->address, style);
	struct pd_str rest = frame->symbol;
	struct pd_buf name = { 0 };

	if (!rest.len || pd_str_is(rest, "[unknown]")) {
		pd_buf_add_char(&name, '[');
		pd_buf_add_str(&name, file.len ? file : PD_STR("unknown"));
		if (style->addresses)
			pd_buf_printf(&name, " <%.*s>", PD_STR_ARG(frame->address));
		pd_buf_add_char(&name, ']');
		add_frame(out, file, pd_buf_str(&name), mark);
		rest.len = 0;
	}
	for (; rest.len; mark = PD_MARK_INLINED) {
		struct pd_str shown;

		name.len = 0;
		pd_script_name_take(&rest, &name);
		shown = pd_buf_str(&name);
		/* Java's maps spell a class as its type signature, "Ljava/io/File;". */
		if (in_java && contains(shown, "/"))
			pd_str_skip(&shown, "L");
		add_frame(out, file, shown, mark);
		if (rest.len)
			pd_buf_add_char(out, ';');
	}
	pd_buf_release(&name);
}
