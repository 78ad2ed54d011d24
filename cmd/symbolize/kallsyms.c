#include "kallsyms.h"

#include "text/lines.h"

enum {
	LARGEST_FUNCTION = 1 << 20, /* the list gives no sizes */
	SMALLEST_PAGE = 4096,
	USUAL_NAME_AT = 19,
};

struct entry {
	uint64_t address;
	char type;
	struct pd_str name, module;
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

/* The kernel's own spelling, of a symbol in no module, needs no search for its columns. */
static bool parse_usual_entry(struct pd_str line, struct entry *entry)
{
	if (line.len <= USUAL_NAME_AT || line.ptr[16] != ' ' || line.ptr[18] != ' ' ||
	    line.ptr[line.len - 1] == ']')
		return false;
	entry->type = line.ptr[17];
	entry->name = pd_str_between(line.ptr + USUAL_NAME_AT, line.ptr + line.len);
	entry->module.len = 0;
	return !is_blank(entry->type) && !memchr(entry->name.ptr, ' ', entry->name.len) &&
	       !memchr(entry->name.ptr, '\t', entry->name.len) &&
	       pd_str_to_hex((struct pd_str){ line.ptr, 16 }, &entry->address);
}

/* "ADDRESS TYPE NAME", then "[MODULE]" if it is in one. */
static bool parse_entry(struct pd_str line, struct entry *entry)
{
	struct pd_str address = take_word(&line), type = take_word(&line);

	entry->name = take_word(&line);
	entry->module = take_word(&line);
	if (!pd_str_to_hex(address, &entry->address) || type.len != 1 || !entry->name.len ||
	    line.len)
		return false;
	entry->type = *type.ptr;
	if (!entry->module.len)
		return true;
	if (!pd_str_ends(entry->module, "]") || !pd_str_skip(&entry->module, "["))
		return false;
	entry->module.len--;
	return true;
}

static bool is_function(const struct entry *entry)
{
	char type = (char)(entry->type | ('a' ^ 'A'));

	/* The bounds of sections share their addresses with real functions. */
	return (type == 't' || type == 'w') && *entry->name.ptr != '$' &&
	       !pd_str_is(entry->name, "_text") && !pd_str_is(entry->name, "_stext") &&
	       !pd_str_ends(entry->name, "_text_start") && !pd_str_ends(entry->name, "_text_end");
}

static void add_entry(struct kallsyms *kallsyms, const struct entry *entry, uint64_t *text_end)
{
	struct pd_symbols *symbols = &kallsyms->kernel;

	if (entry->module.len)
		symbols = pd_vec_at(&kallsyms->modules,
				    pd_strings_add(&kallsyms->module_names, entry->module));
	else if (pd_str_is(entry->name, "_text"))
		kallsyms->text = entry->address;
	else if (pd_str_is(entry->name, "_stext"))
		kallsyms->stext = entry->address;
	else if (pd_str_is(entry->name, "_etext"))
		*text_end = entry->address;
	if (is_function(entry))
		pd_vec_push(&symbols->all,
			    (struct pd_symbol){
				    .address = entry->address,
				    .size = LARGEST_FUNCTION,
				    .open_ended = true,
				    .binding = entry->type == 'T'   ? PD_BINDING_GLOBAL
					       : entry->type == 't' ? PD_BINDING_LOCAL
								    : PD_BINDING_WEAK,
				    .name = pd_arena_copy(&symbols->names, entry->name.ptr,
							  entry->name.len),
			    });
}

/* What lies past _etext ran only at boot, and its memory has other uses since. */
static void sort_all(struct kallsyms *kallsyms, uint64_t text_end)
{
	struct pd_symbols *kernel = &kallsyms->kernel;

	pd_symbols_sort(kernel);
	while (kernel->all.count && kernel->all.items[kernel->all.count - 1].address >= text_end)
		kernel->all.count--;
	for (size_t i = 0; i < kallsyms->modules.count; i++)
		pd_symbols_sort(&kallsyms->modules.items[i]);
}

int kallsyms_read(struct kallsyms *kallsyms, int fd, const char *path, struct pd_error *err)
{
	struct pd_lines lines = { .fd = fd };
	uint64_t text_end = UINT64_MAX;
	bool any_zero = false;
	struct pd_line line;
	int result = 0;

	*kallsyms = (struct kallsyms){ 0 };
	while (!result && pd_lines_peek(&lines, 0, &line)) {
		struct pd_str text = pd_str_trim(line.text);
		struct entry entry;

		pd_lines_consume(&lines, line.next, 1);
		if (!text.len || *text.ptr == '#')
			continue;
		if (!parse_usual_entry(text, &entry) && !parse_entry(text, &entry))
			result =
				pd_fail(err,
					"%s:%zu: this is not \"ADDRESS TYPE NAME\"; give a copy of "
					"/proc/kallsyms or a System.map",
					path, lines.consumed);
		else if (entry.address)
			add_entry(kallsyms, &entry, &text_end);
		else
			any_zero = true;
	}
	if (lines.failed)
		result = pd_fail(err, "%s: %s", path, lines.failure.text);
	pd_lines_release(&lines);
	sort_all(kallsyms, text_end);
	kallsyms->hidden = any_zero && !kallsyms->kernel.all.count;
	return result;
}

const struct pd_symbols *kallsyms_module(const struct kallsyms *kallsyms, struct pd_str name,
					 uint64_t *base)
{
	uint32_t id = pd_strings_find(&kallsyms->module_names, name);
	const struct pd_symbols *symbols = id == PD_NO_ID ? NULL : &kallsyms->modules.items[id];

	if (!symbols || !symbols->all.count)
		return NULL;
	/* A module's code starts on a page, with its first function. */
	*base = symbols->all.items[0].address / SMALLEST_PAGE * SMALLEST_PAGE;
	return symbols;
}

void kallsyms_release(struct kallsyms *kallsyms)
{
	pd_symbols_release(&kallsyms->kernel);
	for (size_t i = 0; i < kallsyms->modules.count; i++)
		pd_symbols_release(&kallsyms->modules.items[i]);
	free(kallsyms->modules.items);
	pd_strings_release(&kallsyms->module_names);
	*kallsyms = (struct kallsyms){ 0 };
}
