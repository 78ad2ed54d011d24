#include "unwind/table.h"

#include <dwarf.h>

#include "perf/cursor.h"

enum {
	MAX_REGISTER = 255,
	MAX_REMEMBERED_STATES = 64,
	INDEX_AT = 12
};

static uint64_t take_leb128(struct pd_cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0;; shift += 7) {
		struct pd_str byte = pd_take_bytes(cursor, 1);

		cursor->overrun |= shift > 63;
		if (cursor->overrun)
			return 0;
		value |= (uint64_t)(*byte.ptr & 0x7f) << shift;
		if (!(*byte.ptr & 0x80))
			return value;
	}
}

/* A register, a number, a block, or so many bytes. NULL for what compilers do not write. */
static const char *operands_of(uint8_t opcode)
{
	static const char *const operands[] = {
		[DW_CFA_nop] = "",
		[DW_CFA_advance_loc1] = "1",
		[DW_CFA_advance_loc2] = "2",
		[DW_CFA_advance_loc4] = "4",
		[DW_CFA_offset_extended] = "rn",
		[DW_CFA_restore_extended] = "r",
		[DW_CFA_undefined] = "r",
		[DW_CFA_same_value] = "r",
		[DW_CFA_register] = "rr",
		[DW_CFA_remember_state] = "",
		[DW_CFA_restore_state] = "",
		[DW_CFA_def_cfa] = "rn",
		[DW_CFA_def_cfa_register] = "r",
		[DW_CFA_def_cfa_offset] = "n",
		[DW_CFA_def_cfa_expression] = "b",
		[DW_CFA_expression] = "rb",
		[DW_CFA_offset_extended_sf] = "rn",
		[DW_CFA_def_cfa_sf] = "rn",
		[DW_CFA_def_cfa_offset_sf] = "n",
		[DW_CFA_val_offset] = "rn",
		[DW_CFA_val_offset_sf] = "rn",
		[DW_CFA_val_expression] = "rb",
		[DW_CFA_GNU_window_save] = "",
		[DW_CFA_GNU_args_size] = "n",
		[DW_CFA_GNU_negative_offset_extended] = "rn",
	};

	if (opcode >= DW_CFA_advance_loc)
		return (opcode & 0xc0) == DW_CFA_offset ? "n" : "";
	return opcode < PD_COUNT(operands) ? operands[opcode] : NULL;
}

static bool is_sound_program(struct pd_cursor cursor)
{
	int states = 0;

	while (pd_cursor_left(&cursor)) {
		uint8_t opcode = *pd_take_bytes(&cursor, 1).ptr;
		const char *operand = operands_of(opcode);

		states += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
		if (!operand || states > MAX_REMEMBERED_STATES)
			return false;
		for (; *operand; operand++) {
			uint64_t number =
				*operand > '9' ? take_leb128(&cursor) : *operand - '0' + 0U;

			if (*operand == 'r' && number > MAX_REGISTER)
				return false;
			if (*operand != 'r' && *operand != 'n')
				pd_take_bytes(&cursor, number);
		}
	}
	return !cursor.overrun;
}

static struct pd_cursor cursor_between(const uint8_t *start, const uint8_t *end)
{
	return pd_cursor(pd_str_between((const char *)start, (const char *)end), false);
}

/* Of an entry's two addresses; 0 for a form that compilers do not write. */
static size_t address_size(const struct pd_frame_table *table, const Dwarf_CIE *common)
{
	const char *encoding = strchr(common->augmentation, 'R');
	size_t word = table->binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	uint8_t form;

	if (!encoding)
		return word;
	if (!common->augmentation_data_size || strpbrk(encoding, "PL"))
		return 0;
	form = common->augmentation_data[common->augmentation_data_size - 1] & 7;
	if (form == DW_EH_PE_absptr)
		return word;
	return form >= DW_EH_PE_udata2 && form <= DW_EH_PE_udata8 ? 1 << (form - 1) : 0;
}

/* 0 with the entry and the offset of the next; 1 at the end; or -1. */
static int read_entry(const struct pd_frame_table *table, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	Elf_Data data = { .d_buf = (void *)table->bytes.ptr, .d_size = table->bytes.len };

	return dwarf_next_cfi(table->binary->header.e_ident, &data, table->is_eh_frame, offset,
			      next, entry);
}

static bool is_sound_entry(const struct pd_frame_table *table, const Dwarf_CFI_Entry *entry)
{
	struct pd_cursor program;
	Dwarf_CFI_Entry common;
	Dwarf_Off next;
	size_t size;

	if (dwarf_cfi_cie_p(entry))
		return true;
	if (read_entry(table, entry->fde.CIE_pointer, &next, &common) || !dwarf_cfi_cie_p(&common))
		return false;
	size = address_size(table, &common.cie);
	program = cursor_between(entry->fde.start, entry->fde.end);
	pd_take_bytes(&program, 2 * size);
	if (*common.cie.augmentation == 'z')
		pd_take_bytes(&program, take_leb128(&program));
	return size && common.cie.return_address_register <= MAX_REGISTER &&
	       is_sound_program(program) &&
	       is_sound_program(cursor_between(common.cie.initial_instructions,
					       common.cie.initial_instructions_end));
}

static bool is_sound_section(const struct pd_frame_table *table)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off offset = 0;
	int result;

	while (!(result = read_entry(table, offset, &offset, &entry)))
		if (!is_sound_entry(table, &entry))
			return false;
	return result > 0;
}

static uint64_t index_word(const struct pd_frame_table *table, size_t at)
{
	return table->index_base +
	       (int32_t)pd_load_u32(table->index.ptr + 4 * at, PD_FROM_LITTLE_ENDIAN);
}

/* False unless it is in the one form that linkers write, and in order. */
static bool take_index(struct pd_frame_table *table, struct pd_str header)
{
	static const char form[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				     DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	size_t count;

	if (header.len < INDEX_AT || memcmp(header.ptr, form, sizeof(form)))
		return false;
	count = pd_load_u32(header.ptr + 8, PD_FROM_LITTLE_ENDIAN);
	if (count > (header.len - INDEX_AT) / 8)
		return false;
	table->index = (struct pd_str){ header.ptr + INDEX_AT, 8 * count };
	for (size_t i = 1; i < count; i++)
		if (index_word(table, 2 * i) < index_word(table, 2 * i - 2))
			return false;
	return true;
}

/* A file without section headers has the index as a segment, and the table where that points. */
static struct pd_str find_sections(struct pd_frame_table *table)
{
	const struct pd_elf *binary = table->binary;
	struct pd_str header = { 0 };
	GElf_Phdr segment;
	GElf_Shdr section;
	uint64_t offset;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_GNU_EH_FRAME) {
			header = pd_elf_bytes(binary, segment.p_offset, segment.p_filesz);
			table->index_base = segment.p_vaddr;
		}
	}
	if (pd_elf_section(binary, ".eh_frame", &section)) {
		table->address = section.sh_addr;
		table->bytes = pd_elf_bytes(binary, section.sh_offset, section.sh_size);
	} else if (header.len >= INDEX_AT) {
		table->address = table->index_base + 4 +
				 (int32_t)pd_load_u32(header.ptr + 4, PD_FROM_LITTLE_ENDIAN);
		if (pd_elf_offset(binary, table->address, &offset))
			table->bytes = pd_elf_bytes(binary, offset, binary->size - offset);
	}
	return header;
}

void pd_frame_table_of_eh_frame(struct pd_frame_table *table, const struct pd_elf *binary,
				Dwarf_CFI *cfi)
{
	struct pd_str header;

	*table = (struct pd_frame_table){ .binary = binary, .is_eh_frame = true };
	header = find_sections(table);
	if (table->bytes.len &&
	    (header.len >= INDEX_AT ? take_index(table, header) : is_sound_section(table)))
		table->cfi = cfi;
}

void pd_frame_table_of_debug_frame(struct pd_frame_table *table, const struct pd_elf *binary,
				   struct pd_str bytes, Dwarf_CFI *cfi)
{
	*table = (struct pd_frame_table){ .binary = binary, .bytes = bytes };
	if (bytes.len && is_sound_section(table))
		table->cfi = cfi;
}

/* With an index, only the entries that are used are read, as a large table would take longer than
 * the unwinding. */
static bool is_sound_at(const struct pd_frame_table *table, uint64_t address)
{
	size_t low = 0, high = table->index.len / 8;
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (index_word(table, 2 * middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low &&
	       !read_entry(table, index_word(table, 2 * low - 1) - table->address, &next, &entry) &&
	       is_sound_entry(table, &entry);
}

Dwarf_Frame *pd_frame_table_row(const struct pd_frame_table *table, uint64_t address)
{
	Dwarf_Frame *row;

	if (!table->cfi || (table->index.ptr && !is_sound_at(table, address)))
		return NULL;
	return dwarf_cfi_addrframe(table->cfi, address, &row) ? NULL : row;
}
