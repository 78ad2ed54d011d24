#include "event/usdt.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "perf/cursor.h"
#include "procfs/sysfs.h"

enum {
	NOTE_TYPE = 3,
	MAX_OPERANDS = 12
};

static uint64_t take_address(struct pd_cursor *cursor, const struct pd_elf *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? pd_take_u64(cursor)
							    : pd_take_u32(cursor);
}

static const char *take_text(struct pd_cursor *cursor)
{
	return pd_take_bytes(cursor, strnlen(cursor->next, pd_cursor_left(cursor)) + 1).ptr;
}

static void add_note(pd_usdts *usdts, const struct pd_elf *file, struct pd_str note)
{
	struct pd_cursor cursor = pd_cursor(note, false);
	struct pd_usdt usdt;
	uint64_t noted_base;
	GElf_Shdr base;

	usdt.address = take_address(&cursor, file);
	noted_base = take_address(&cursor, file);
	usdt.semaphore = take_address(&cursor, file);
	usdt.provider = take_text(&cursor);
	usdt.name = take_text(&cursor);
	usdt.operands = take_text(&cursor);
	/* Tools that move a binary after linking leave its notes as they were. */
	if (noted_base && pd_elf_section(file, ".stapsdt.base", &base)) {
		usdt.address += base.sh_addr - noted_base;
		usdt.semaphore += usdt.semaphore ? base.sh_addr - noted_base : 0;
	}
	if (!cursor.overrun)
		pd_vec_push(usdts, usdt);
}

void pd_usdts_read(pd_usdts *usdts, const struct pd_elf *file)
{
	GElf_Shdr header;
	Elf_Scn *section = pd_elf_section(file, ".note.stapsdt", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	size_t at = 0, name_at, note_at;
	GElf_Nhdr note;

	while (data && (at = gelf_getnote(data, at, &note, &name_at, &note_at)))
		if (note.n_type == NOTE_TYPE)
			add_note(usdts, file,
				 (struct pd_str){ (char *)data->d_buf + note_at, note.n_descsz });
}

static bool parse_signed(struct pd_str text, int64_t *value)
{
	bool negative = pd_str_skip(&text, "-");
	uint64_t size;

	if (!pd_parse_number(text, &size))
		return false;
	*value = (int64_t)(negative ? -size : size);
	return true;
}

/* The kernel knows each register by one name, whatever the width: %eax and %al are %ax. */
static bool add_x86_register(struct pd_buf *out, struct pd_str name)
{
	static const char *const stems[] = { "ax", "bx", "cx", "dx", "si", "di", "bp", "sp" };
	uint64_t number;

	if (!name.ptr || !pd_str_skip(&name, "%") || name.len < 2)
		return false;
	if (isdigit((unsigned char)name.ptr[1]) && pd_str_skip(&name, "r")) {
		name.len -= !isdigit((unsigned char)name.ptr[name.len - 1]);
		if (!pd_str_to_u64(name, &number) || number < 8 || number > 15)
			return false;
		pd_buf_printf(out, "%%r%" PRIu64, number);
		return true;
	}
	if (name.len == 3 && !pd_str_skip(&name, "r") && !pd_str_skip(&name, "e"))
		name.len--;
	for (size_t i = 0; i < PD_COUNT(stems); i++) {
		bool low_byte = i < 4 && name.ptr[0] == stems[i][0] && name.ptr[1] == 'l';

		if (name.len == 2 && (low_byte || pd_str_is(name, stems[i]))) {
			pd_buf_printf(out, "%%%s", stems[i]);
			return true;
		}
	}
	return false;
}

struct site {
	const struct pd_elf *file;
	uint64_t to_offset; /* added to an address, gives the kernel's "@+OFFSET" */
};

/* "NAME", "NAME+8" or "8+NAME". */
static bool add_x86_variable(struct pd_buf *out, struct pd_str text, const struct site *site)
{
	uint64_t address = 0, value;
	struct pd_str part;

	for (int parts = 0; pd_str_split(&text, '+', &part); parts++) {
		if (parts == 2 || (!pd_parse_number(part, &value) &&
				   pd_elf_symbol(site->file, part, &value) != 1))
			return false;
		address += value;
	}
	pd_buf_printf(out, "@+0x%" PRIx64, address + site->to_offset);
	return true;
}

/* "$5", "%edi", "-20(%rbp)" or "total(%rip)". */
static bool add_x86_operand(struct pd_buf *out, struct pd_str text, const struct site *site)
{
	struct pd_str before;
	int64_t number = 0;

	if (pd_str_skip(&text, "$")) {
		if (!parse_signed(text, &number))
			return false;
		pd_buf_printf(out, "\\%" PRId64, number);
		return true;
	}
	if (!pd_str_ends(text, ")"))
		return add_x86_register(out, text);
	text.len--;
	pd_str_split(&text, '(', &before);
	if (pd_str_is(text, "%rip"))
		return add_x86_variable(out, before, site);
	if (before.len && !parse_signed(before, &number))
		return false;
	pd_buf_printf(out, "%+" PRId64 "(", number);
	if (!add_x86_register(out, text))
		return false;
	pd_buf_add_char(out, ')');
	return true;
}

static bool add_arm_register(struct pd_buf *out, struct pd_str name)
{
	uint64_t number;

	if (pd_str_is(name, "sp"))
		pd_buf_add_text(out, "%sp");
	else if ((pd_str_skip(&name, "x") || pd_str_skip(&name, "w")) &&
		 pd_str_to_u64(name, &number) && number <= 30)
		pd_buf_printf(out, "%%x%" PRIu64, number);
	else
		return false;
	return true;
}

/* "5", "x0", "[x1]" or "[sp, 16]". */
static bool add_arm_operand(struct pd_buf *out, struct pd_str text)
{
	struct pd_str base;
	int64_t number = 0;

	if (parse_signed(text, &number)) {
		pd_buf_printf(out, "\\%" PRId64, number);
		return true;
	}
	if (!pd_str_ends(text, "]") || !pd_str_skip(&text, "["))
		return add_arm_register(out, text);
	text.len--;
	pd_str_split(&text, ',', &base);
	if (text.ptr) {
		text = pd_str_trim(text);
		pd_str_skip(&text, "#");
		if (!parse_signed(text, &number))
			return false;
	}
	pd_buf_printf(out, "%+" PRId64 "(", number);
	if (!add_arm_register(out, base))
		return false;
	pd_buf_add_char(out, ')');
	return true;
}

/* Blanks separate operands, except after a comma. */
static struct pd_str take_operand(const char **rest)
{
	const char *start = *rest + strspn(*rest, " "), *end = start;

	while (*end && (*end != ' ' || end[-1] == ','))
		end++;
	*rest = end;
	return pd_str_between(start, end);
}

/* The size in bytes comes first, negative for a signed number; with an "f" it is no integer. */
static bool add_operand(struct pd_buf *out, struct pd_str text, const struct site *site,
			int64_t *size)
{
	struct pd_str prefix;

	*size = 8;
	if (memchr(text.ptr, '@', text.len) &&
	    (!pd_str_split(&text, '@', &prefix) || !parse_signed(prefix, size)))
		return false;
	if (*size < -8 || *size > 8 || __builtin_popcountll(llabs(*size)) != 1)
		return false;
	if (site->file->header.e_machine == EM_AARCH64)
		return add_arm_operand(out, text);
	return site->file->header.e_machine == EM_X86_64 && add_x86_operand(out, text, site);
}

bool pd_add_usdt_fetches(struct pd_buf *out, struct pd_buf *types, const struct pd_usdt *usdt,
			 const struct pd_elf *file, uint64_t offset,
			 const struct pd_prototype *given)
{
	struct site site = { file, offset - usdt->address };
	const char *rest = usdt->operands;
	struct pd_str operand;
	bool whole = true;

	for (int number = 1; number <= MAX_OPERANDS && (operand = take_operand(&rest)).len;
	     number++) {
		const char *type =
			(size_t)number <= given->count ? given->arguments[number - 1].type : NULL;
		bool is_string = type && !strcmp(type, "string");
		size_t start = out->len;
		char declared[8];
		int64_t size;

		pd_buf_printf(out, " arg%d=%s", number, is_string ? "+0(" : "");
		if (!add_operand(out, operand, &site, &size)) {
			out->len = start;
			whole = false;
			continue;
		}
		snprintf(declared, sizeof(declared), "%c%u", size < 0 ? 's' : 'u',
			 (uint8_t)(8 * llabs(size)));
		pd_buf_printf(out, "%s:%s", is_string ? ")" : "", type ?: declared);
		pd_buf_printf(types, " arg%d:%s", number, type ?: declared);
	}
	return whole;
}
