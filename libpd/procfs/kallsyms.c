#include "procfs/kallsyms.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	USUAL_NAME_AT = 19
};

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static struct pd_str take_word(struct pd_str *rest)
{
	const char *start = rest->ptr, *end = start + rest->len, *at;

	while (start < end && is_blank(*start))
		start++;
	for (at = start; at < end && !is_blank(*at);)
		at++;
	*rest = pd_str_between(at, end);
	return pd_str_between(start, at);
}

/* A fast path: the kernel prints a symbol that is in no module in fixed columns. */
static bool parse_fixed(struct pd_str line, struct pd_kallsym *symbol)
{
	if (line.len <= USUAL_NAME_AT || line.ptr[16] != ' ' || line.ptr[18] != ' ' ||
	    line.ptr[line.len - 1] == ']')
		return false;
	symbol->type = line.ptr[17];
	symbol->name = pd_str_between(line.ptr + USUAL_NAME_AT, line.ptr + line.len);
	symbol->module = PD_STR("");
	return !is_blank(symbol->type) && !memchr(symbol->name.ptr, ' ', symbol->name.len) &&
	       !memchr(symbol->name.ptr, '\t', symbol->name.len) &&
	       pd_str_to_hex((struct pd_str){ line.ptr, 16 }, &symbol->address);
}

/* "ADDRESS TYPE NAME", then "[MODULE]" if it is in one. */
static bool parse(struct pd_str line, struct pd_kallsym *symbol)
{
	struct pd_str address = take_word(&line), type = take_word(&line);

	symbol->name = take_word(&line);
	symbol->module = take_word(&line);
	if (!pd_str_to_hex(address, &symbol->address) || type.len != 1 || !symbol->name.len ||
	    line.len)
		return false;
	symbol->type = *type.ptr;
	if (!symbol->module.len)
		return true;
	if (!pd_str_ends(symbol->module, "]") || !pd_str_skip(&symbol->module, "["))
		return false;
	symbol->module.len--;
	return true;
}

int pd_kallsyms_open(struct pd_kallsyms *list, const char *path, struct pd_error *err)
{
	*list = (struct pd_kallsyms){ path, { .fd = open(path, O_RDONLY | O_CLOEXEC) } };
	return list->lines.fd < 0 ? pd_fail_errno(err, "%s: %m", path) : 0;
}

int pd_kallsyms_next(struct pd_kallsyms *list, struct pd_kallsym *symbol, struct pd_error *err)
{
	struct pd_line line;

	while (pd_lines_peek(&list->lines, 0, &line)) {
		struct pd_str text = pd_str_trim(line.text);

		pd_lines_consume(&list->lines, line.next, 1);
		if (!text.len || *text.ptr == '#')
			continue;
		if (parse_fixed(text, symbol) || parse(text, symbol))
			return 1;
		return pd_fail(err,
			       "%s:%zu: this is not \"ADDRESS TYPE NAME\"; give a copy of "
			       "/proc/kallsyms or a System.map",
			       list->path, list->lines.consumed);
	}
	if (list->lines.failed)
		return pd_fail(err, "%s: %s", list->path, list->lines.failure.text);
	return 0;
}

void pd_kallsyms_close(struct pd_kallsyms *list)
{
	close(list->lines.fd);
	pd_lines_release(&list->lines);
}

bool pd_kallsym_is_function(const struct pd_kallsym *symbol)
{
	char type = (char)(symbol->type | ('a' ^ 'A'));
	struct pd_str name = symbol->name;

	return (type == 't' || type == 'w') && *name.ptr != '$' && !pd_str_is(name, "_text") &&
	       !pd_str_is(name, "_stext") && !pd_str_ends(name, "_text_start") &&
	       !pd_str_ends(name, "_text_end");
}
