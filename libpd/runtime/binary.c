#include "runtime/binary.h"

#include "base/load.h"

enum {
	INDEX_HEAD = 12,
	INDEX_ENTRY = 8
};

bool pd_binary_mentions(const struct pd_elf *file, const char *name)
{
	struct pd_str names = pd_elf_section_bytes(file, ".dynstr");

	return names.ptr && memmem(names.ptr, names.len, name, strlen(name) + 1);
}

void pd_binary_find(const struct pd_elf *file, const char *table,
		    const struct pd_wanted_symbol *wanted, size_t count)
{
	GElf_Shdr header;
	Elf_Scn *section = pd_elf_section(file, table, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		for (size_t at = 0; name && *name && symbol.st_shndx != SHN_UNDEF && at < count;
		     at++) {
			const char *sought = wanted[at].name;

			if (name[0] == sought[0] && name[1] == sought[1] &&
			    (pd_str_ends(pd_str(sought), "__")
				     ? !strncmp(name, sought, strlen(sought))
				     : !strcmp(name, sought)))
				*wanted[at].symbol = symbol;
		}
	}
}

struct pd_str pd_binary_bytes(const struct pd_elf *file, uint64_t address, size_t len)
{
	uint64_t offset;

	return pd_elf_offset(file, address, &offset) ? pd_elf_bytes(file, offset, len)
						     : (struct pd_str){ 0 };
}

/* Linkers write one encoding: a count of 32 bits, and offsets of 32 bits from the section. */
struct pd_function_starts pd_binary_functions(const struct pd_elf *file)
{
	struct pd_str index = pd_elf_section_bytes(file, ".eh_frame_hdr");
	GElf_Shdr header;

	if (index.len < INDEX_HEAD || memcmp(index.ptr + 2, "\x03\x3b", 2) ||
	    !pd_elf_section(file, ".eh_frame_hdr", &header))
		return (struct pd_function_starts){ 0 };
	return (struct pd_function_starts){ index.ptr + INDEX_HEAD, header.sh_addr,
					    PD_MIN((index.len - INDEX_HEAD) / INDEX_ENTRY,
						   pd_load_u32(index.ptr + 8, false)) };
}

static uint64_t start_of(const struct pd_function_starts *starts, size_t index)
{
	return starts->base + (int32_t)pd_load_u32(starts->entries + INDEX_ENTRY * index, false);
}

struct pd_range pd_function_range(const struct pd_function_starts *starts, size_t index)
{
	uint64_t start = start_of(starts, index);

	return (struct pd_range){ start, start_of(starts, index + 1) - start };
}

struct pd_range pd_function_range_at(const struct pd_function_starts *starts, uint64_t address)
{
	size_t low = 0, high = starts->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (start_of(starts, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && low < starts->count ? pd_function_range(starts, low - 1)
					  : (struct pd_range){ 0 };
}
