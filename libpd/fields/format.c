#include "fields/format.h"

#include <ctype.h>
#include <traceevent/event-parse.h>

#include "base/buf.h"

enum {
	LONGEST_LINE = 1024,
	MAX_FIELDS = 512,
	MAX_PRINT_FORMAT_BYTES = 64 << 10,
};

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

/* Copy the words and stars of a C declaration. What is in brackets goes: attributes, and an array's
 * length, which may be any expression and which the size gives anyway. False unless that leaves a
 * type and a name. */
static bool add_plain_declaration(struct pd_buf *plain, struct pd_str text)
{
	size_t depth = 0, words = 0;
	bool ends_in_word = false;

	for (size_t at = 0; at < text.len; at++) {
		struct pd_str word = { text.ptr + at, 0 };

		while (at + word.len < text.len && is_word_byte(word.ptr[word.len]))
			word.len++;
		at += word.len - (word.len > 0);
		if (*word.ptr == '(' || *word.ptr == '[') {
			depth++;
		} else if (depth) {
			depth -= *word.ptr == ')' || *word.ptr == ']';
		} else if (*word.ptr == '*' && words) {
			pd_buf_add_text(plain, " *");
			ends_in_word = false;
		} else if (word.len && !pd_str_is(word, "__attribute__")) {
			if (isdigit((unsigned char)*word.ptr))
				return false;
			pd_buf_printf(plain, "%s%.*s", words++ ? " " : "", PD_STR_ARG(word));
			ends_in_word = true;
		}
	}
	if (memchr(text.ptr, '[', text.len))
		pd_buf_add_text(plain, "[]");
	return words >= 2 && ends_in_word;
}

static bool take_number(struct pd_str *rest, const char *label, uint64_t *value)
{
	struct pd_str part;

	if (!pd_str_split(rest, ';', &part))
		return false;
	part = pd_str_trim(part);
	return pd_str_skip(&part, label) && pd_str_to_u64(part, value) && *value <= UINT16_MAX;
}

/* From "TYPE NAME; offset:N; size:N; signed:N;". Old kernels give no sign. */
static bool add_plain_field(struct pd_buf *plain, struct pd_str line)
{
	uint64_t offset, size, is_signed;
	struct pd_str declaration;

	pd_buf_add_text(plain, "\tfield:");
	if (!pd_str_split(&line, ';', &declaration) || !add_plain_declaration(plain, declaration) ||
	    !take_number(&line, "offset:", &offset) || !take_number(&line, "size:", &size))
		return false;
	pd_buf_printf(plain, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n", (unsigned)offset,
		      (unsigned)size, take_number(&line, "signed:", &is_signed) && is_signed);
	return true;
}

/* libtraceevent trusts its input: a crafted "print fmt" makes it recurse, loop or divide by zero.
 * So it gets a format that is rebuilt from the checked field lines alone. */
static bool rebuild(struct pd_buf *plain, struct pd_str text, struct pd_tracepoint *tracepoint,
		    struct pd_str *name, struct pd_str *print_format)
{
	struct pd_str line = PD_STR("");
	bool has_id = false;
	size_t fields = 0;

	pd_buf_add_text(plain,
			"name: event\nID: 1\nformat:\n"
			"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n");
	while (pd_str_split(&text, '\n', &line) && !pd_str_skip(&line, "print fmt: \"")) {
		line = pd_str_trim(line);
		if (pd_str_skip(&line, "name: "))
			*name = line;
		else if (pd_str_skip(&line, "ID: "))
			has_id = pd_str_to_u64(line, &tracepoint->id);
		else if (pd_str_skip(&line, "field:") &&
			 (line.len > LONGEST_LINE || ++fields > MAX_FIELDS ||
			  !add_plain_field(plain, line)))
			return false;
	}
	tracepoint->print_format = pd_format(
		"\"%.*s", (int)PD_MIN(line.len, (size_t)MAX_PRINT_FORMAT_BYTES), line.ptr);
	pd_str_split(&line, '"', print_format);
	print_format->len = PD_MIN(print_format->len, 4 * LONGEST_LINE);
	pd_buf_add_text(plain, "\nprint fmt: \"\"\n");
	return has_id && name->len;
}

/* Whether the kernel prints it as "name=0x%lx", "name=%pS" or the like. */
static bool is_printed_in_hex(const char *name, const char *print_format)
{
	size_t len = strlen(name);

	for (const char *at = print_format; len && (at = strstr(at, name)); at += len) {
		const char *conversion = at + len;

		if ((at > print_format && at[-1] != ' ') || *conversion++ != '=')
			continue;
		if (!strncmp(conversion, "0x", 2))
			return true;
		if (*conversion != '%')
			return false;
		conversion += strspn(conversion, "%#0123456789lLhz");
		return *conversion == 'x' || *conversion == 'p';
	}
	return false;
}

struct c_type {
	const char *name;
	uint8_t size; /* 0 for that of a long */
	bool is_signed;
};

static const struct c_type *find_type(const char *declared)
{
	static const struct c_type types[] = {
		{ "int", 4, true },
		{ "unsigned int", 4, false },
		{ "unsigned", 4, false },
		{ "long", 0, true },
		{ "unsigned long", 0, false },
		{ "short", 2, true },
		{ "unsigned short", 2, false },
		{ "pid_t", 4, true },
		{ "clockid_t", 4, true },
		{ "off_t", 0, true },
		{ "loff_t", 8, true },
		{ "s16", 2, true },
		{ "u16", 2, false },
		{ "s32", 4, true },
		{ "u32", 4, false },
		{ "s64", 8, true },
		{ "u64", 8, false },
	};
	struct pd_str type = pd_str(declared);

	if (!pd_str_skip(&type, "__data_loc "))
		pd_str_skip(&type, "__rel_loc ");
	pd_str_skip(&type, "const ");
	pd_str_skip(&type, "__");
	type.len = strcspn(type.ptr, "[");
	for (size_t i = 0; i < PD_COUNT(types); i++)
		if (pd_str_is(type, types[i].name))
			return &types[i];
	return NULL;
}

static bool is_number_size(unsigned size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* A system call's arguments are all stored as unsigned longs, so the declared type has to say that
 * -100 is meant. What has no type that is known here is shown as bytes. */
static void choose_numbers(struct pd_argument *argument, const struct tep_format_field *field,
			   unsigned long_size)
{
	const struct c_type *type = find_type(field->type);
	bool pointer = field->flags & TEP_FIELD_IS_POINTER;
	unsigned size = type && type->size ? type->size : type || pointer ? long_size : 0;
	bool single = argument->place == PD_PLACE_FIXED && !(field->flags & TEP_FIELD_IS_ARRAY);

	if (single && is_number_size(argument->size))
		argument->stride = argument->size;
	else
		argument->stride = is_number_size(size) ? size : 1;
	argument->width =
		type && is_number_size(size) ? PD_MIN(size, argument->stride) : argument->stride;
	argument->is_signed = type ? type->is_signed : field->flags & TEP_FIELD_IS_SIGNED;
	argument->is_hex |= pointer;
}

static enum pd_argument_place place_of(const struct tep_format_field *field)
{
	if (!strncmp(field->type, "__rel_loc", strlen("__rel_loc")))
		return PD_PLACE_RELATIVE;
	if (!strncmp(field->type, "__data_loc", strlen("__data_loc")))
		return PD_PLACE_INDIRECT;
	return field->size ? PD_PLACE_FIXED : PD_PLACE_REST;
}

/* pd-symbolize acts on these, so a traced program must not be able to set them. */
static bool is_reserved(const char *name)
{
	static const char *const keys[] = { "ip",      "uid",		"cut",	      "clock",
					    "jitmap",  "jitdump",	"kernelbase", "parentmap",
					    "started", "merged_samples" };

	for (size_t i = 0; i < PD_COUNT(keys); i++)
		if (!strcmp(name, keys[i]))
			return true;
	return false;
}

static void add_argument(struct pd_tracepoint *tracepoint, const struct tep_format_field *field,
			 const char *print_format, unsigned long_size)
{
	struct pd_argument argument = { .offset = field->offset, .size = field->size };
	struct pd_str name = pd_str(field->name ? field->name : "");
	bool many;

	if (!field->type || !name.len || pd_str_starts(name, "common_") ||
	    pd_str_starts(name, "__probe_"))
		return;
	argument.name = pd_strdup(field->name);
	argument.type = pd_strdup(field->type);
	argument.key = pd_format("\t%s%s=", field->name, is_reserved(field->name) ? "_" : "");
	argument.place = place_of(field);
	many = field->flags & TEP_FIELD_IS_ARRAY || argument.place != PD_PLACE_FIXED;
	argument.is_text = many && strstr(field->type, "char") && !strstr(field->type, "signed") &&
			   !(field->flags & TEP_FIELD_IS_POINTER);
	argument.is_hex = is_printed_in_hex(field->name, print_format);
	choose_numbers(&argument, field, long_size);
	pd_vec_push(&tracepoint->arguments, argument);
}

static bool add_arguments(struct pd_tracepoint *tracepoint, const struct pd_buf *plain,
			  struct pd_str print_format, unsigned long_size)
{
	char *printed = pd_format("%.*s", PD_STR_ARG(print_format));
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;
	bool parsed;

	parsed = tep && !tep_parse_format(tep, &event, plain->ptr, plain->len, "system") && event;
	for (const struct tep_format_field *field = parsed ? event->format.fields : NULL; field;
	     field = field->next)
		add_argument(tracepoint, field, printed, long_size);
	tep_free(tep);
	free(printed);
	return parsed;
}

/* Only a single number has a meaning, and only if no other argument has the key for it. */
static void settle_meanings(struct pd_tracepoint *tracepoint)
{
	struct pd_argument *all = tracepoint->arguments.items;

	pd_find_meanings(tracepoint);
	for (size_t i = 0; i < tracepoint->arguments.count; i++) {
		if (pd_str_starts(pd_str(tracepoint->name), "raw_syscalls:") &&
		    !strcmp(all[i].name, "id"))
			all[i].meaning.kind = PD_MEANS_SYSTEM_CALL;
		if (all[i].is_text || all[i].place != PD_PLACE_FIXED ||
		    all[i].size != all[i].stride)
			all[i].meaning.kind = PD_MEANS_NOTHING;
		for (size_t other = 0; all[i].meaning.kind && other < tracepoint->arguments.count;
		     other++) {
			struct pd_str name = pd_str(all[other].name);

			if (pd_str_skip(&name, all[i].name) && pd_str_is(name, "_name"))
				all[i].meaning.kind = PD_MEANS_NOTHING;
		}
	}
}

struct pd_tracepoint *pd_tracepoint_parse(struct pd_str system, struct pd_str text,
					  unsigned long_size)
{
	struct pd_tracepoint *tracepoint = pd_alloc(1, sizeof(*tracepoint));
	struct pd_str name = { 0 }, print_format = { 0 };
	struct pd_buf plain = { 0 };

	if (system.len <= LONGEST_LINE && rebuild(&plain, text, tracepoint, &name, &print_format) &&
	    add_arguments(tracepoint, &plain, print_format, long_size)) {
		tracepoint->name = pd_format("%.*s:%.*s", PD_STR_ARG(system), PD_STR_ARG(name));
		settle_meanings(tracepoint);
	} else {
		pd_tracepoint_free(tracepoint);
		tracepoint = NULL;
	}
	pd_buf_release(&plain);
	return tracepoint;
}

void pd_tracepoint_free(struct pd_tracepoint *tracepoint)
{
	if (!tracepoint)
		return;
	for (size_t i = 0; i < tracepoint->arguments.count; i++) {
		free(tracepoint->arguments.items[i].name);
		free(tracepoint->arguments.items[i].type);
		free(tracepoint->arguments.items[i].key);
		free(tracepoint->arguments.items[i].meaning.labels.items);
	}
	free(tracepoint->arguments.items);
	free(tracepoint->name);
	free(tracepoint->print_format);
	free(tracepoint);
}
