#include "elf/go_table.h"

#include "base/load.h"

/* Past the end, bytes read as zeroes. */
static uint64_t number_at(struct pd_str bytes, uint64_t offset, size_t size)
{
	if (offset > bytes.len || size > bytes.len - offset)
		return 0;
	return pd_load(bytes.ptr + offset, size, PD_FROM_LITTLE_ENDIAN);
}

static struct pd_str from(struct pd_str bytes, uint64_t offset)
{
	return pd_str_between(bytes.ptr + PD_MIN(offset, bytes.len), bytes.ptr + bytes.len);
}

static int version_of(uint32_t magic)
{
	switch (magic) {
	case 0xfffffffa:
		return 116;
	case 0xfffffff0:
		return 118;
	case 0xfffffff1:
		return 120;
	default:
		return 0;
	}
}

/* Before 1.18 the table held whole addresses. */
static size_t address_size(const struct pd_go_table *table)
{
	return table->version == 116 ? 8 : 4;
}

bool pd_go_table_parse(struct pd_str bytes, uint64_t text, struct pd_go_table *table)
{
	size_t at = 24;

	*table = (struct pd_go_table){ .version = version_of(number_at(bytes, 0, 4)),
				       .quantum = number_at(bytes, 6, 1),
				       .count = number_at(bytes, 8, 8) };
	if (!table->version || !table->quantum || number_at(bytes, 7, 1) != 8)
		return false;
	if (table->version != 116) {
		table->text = number_at(bytes, at, 8) ?: text;
		at += 8;
	}
	table->names = from(bytes, number_at(bytes, at, 8));
	table->values = from(bytes, number_at(bytes, at + 24, 8));
	table->functions = from(bytes, number_at(bytes, at + 32, 8));
	return table->count && table->count <= table->functions.len / (2 * address_size(table)) &&
	       (table->text || table->version == 116);
}

/* In a PIE, some linkers leave the address to a relocation. */
static uint64_t relocated_word(const struct pd_elf *binary, uint64_t address)
{
	struct pd_str list = pd_elf_section_bytes(binary, ".rela.dyn");

	if (!list.ptr)
		list = pd_elf_section_bytes(binary, ".rela");
	for (size_t at = 0; at < list.len; at += sizeof(Elf64_Rela))
		if (number_at(list, at + offsetof(Elf64_Rela, r_offset), 8) == address)
			return number_at(list, at + offsetof(Elf64_Rela, r_addend), 8);
	return 0;
}

/* From Go 1.26 on, only the runtime's module data has the address, as its 23rd word. */
static uint64_t text_in_module_data(const struct pd_elf *binary)
{
	GElf_Shdr module;

	if (!pd_elf_section(binary, ".go.module", &module))
		return 0;
	return number_at(pd_elf_bytes(binary, module.sh_offset, module.sh_size), 22 * 8, 8)
		       ?: relocated_word(binary, module.sh_addr + 22 * 8);
}

static bool parse_at(const struct pd_elf *binary, struct pd_str bytes, struct pd_go_table *table)
{
	uint64_t address;

	if (pd_go_table_parse(bytes, 0, table))
		return true;
	return table->version && pd_elf_address(binary, bytes.ptr - binary->image, &address) &&
	       pd_go_table_parse(
		       bytes, relocated_word(binary, address + 24) ?: text_in_module_data(binary),
		       table);
}

bool pd_go_table_find(const struct pd_elf *binary, struct pd_go_table *table)
{
	struct pd_str bytes = pd_elf_section_bytes(binary, ".gopclntab");

	if (!bytes.ptr)
		bytes = pd_elf_section_bytes(binary, ".data.rel.ro.gopclntab");
	if (bytes.ptr)
		return parse_at(binary, bytes, table);
	if (!pd_elf_section_bytes(binary, ".go.buildinfo").ptr)
		return false;
	/* The system's linker has merged it into a larger section. */
	bytes = pd_elf_section_bytes(binary, ".data.rel.ro");
	for (size_t at = 0; at < bytes.len; at += 8)
		if (version_of(number_at(bytes, at, 4)) && !number_at(bytes, at + 4, 2) &&
		    parse_at(binary, from(bytes, at), table))
			return true;
	return false;
}

static uint64_t start_of(const struct pd_go_table *table, size_t index)
{
	return table->text +
	       number_at(table->functions, 2 * index * address_size(table), address_size(table));
}

bool pd_go_function_of(const struct pd_go_table *table, size_t index,
		       struct pd_go_function *function)
{
	size_t size = address_size(table);
	struct pd_str entry = from(
		from(table->functions, number_at(table->functions, (2 * index + 1) * size, size)),
		size);
	struct pd_str name = from(table->names, number_at(entry, 0, 4));

	*function = (struct pd_go_function){
		.start = start_of(table, index),
		.end = start_of(table, index + 1),
		.name = { name.ptr, strnlen(name.ptr, name.len) },
		.frame_sizes = number_at(entry, 12, 4),
		.flags = number_at(entry, table->version == 120 ? 37 : 33, 1),
	};
	return entry.len;
}

bool pd_go_function_at(const struct pd_go_table *table, uint64_t address,
		       struct pd_go_function *function)
{
	size_t low = 0, high = table->count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	return pd_go_function_of(table, low, function) && address >= function->start &&
	       address < function->end;
}

static uint32_t take_varint(struct pd_str *bytes)
{
	uint32_t value = 0;

	for (int shift = 0; shift < 32 && bytes->len; shift += 7) {
		uint8_t byte = *bytes->ptr;

		*bytes = from(*bytes, 1);
		value |= (uint32_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

/* The table is pairs of a zigzag change of size, from -1, and the length of code that it covers. */
bool pd_go_frame_size(const struct pd_go_table *table, const struct pd_go_function *function,
		      uint64_t address, int32_t *size)
{
	struct pd_str bytes = from(table->values, function->frame_sizes);
	uint64_t end = function->start;
	uint32_t current = UINT32_MAX;

	for (bool first = true; function->frame_sizes && bytes.len; first = false) {
		uint32_t change = take_varint(&bytes);

		if (!change && !first)
			break;
		current += (change >> 1) ^ -(change & 1);
		end += (uint64_t)take_varint(&bytes) * table->quantum;
		if (address < end) {
			*size = (int32_t)current;
			return true;
		}
	}
	return false;
}
