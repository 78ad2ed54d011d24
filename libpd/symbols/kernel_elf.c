#include "symbols/kernel_elf.h"

/* False past the last entry. */
static bool symbol_at(const struct pd_elf *file, Elf_Scn *table, const GElf_Shdr *header, int index,
		      GElf_Sym *entry, const char **name)
{
	if (!table || !gelf_getsym(elf_getdata(table, NULL), index, entry))
		return false;
	*name = elf_strptr(file->elf, header->sh_link, entry->st_name);
	return *name;
}

uint64_t vmlinux_address_of(const struct pd_elf *vmlinux, const char *wanted)
{
	GElf_Shdr header;
	Elf_Scn *table = pd_elf_section(vmlinux, ".symtab", &header);
	const char *name;
	GElf_Sym entry;

	for (int i = 0; symbol_at(vmlinux, table, &header, i, &entry, &name); i++)
		if (!strcmp(name, wanted))
			return entry.st_value;
	return 0;
}

struct placed_section {
	bool placed;
	uint64_t offset;
};

/* The kernel puts the sections of code one after another, but for those that run only once. It
 * sizes the tables of stubs itself, so nothing is known of what follows one. */
static void place_sections(const struct pd_elf *module, struct placed_section *sections,
			   size_t count)
{
	uint64_t end = 0;

	for (size_t i = 1; i < count; i++) {
		const char *name;
		GElf_Shdr header;
		uint64_t alignment;

		if (!gelf_getshdr(elf_getscn(module->elf, i), &header) ||
		    !(name = elf_strptr(module->elf, module->header.e_shstrndx, header.sh_name)) ||
		    !strcmp(name, ".plt") || !strcmp(name, ".text.ftrace_trampoline"))
			return;
		if (!(header.sh_flags & SHF_EXECINSTR) || pd_str_starts(pd_str(name), ".init"))
			continue;
		alignment = PD_MAX(header.sh_addralign, 1);
		end = (end + alignment - 1) / alignment * alignment;
		sections[i] = (struct placed_section){ true, end };
		end += header.sh_size;
	}
}

void pd_module_add_symbols(struct pd_symbols *symbols, const struct pd_elf *module)
{
	size_t count = module->header.e_shnum;
	struct placed_section *sections = pd_alloc(count, sizeof(*sections));
	GElf_Shdr header;
	Elf_Scn *table = pd_elf_section(module, ".symtab", &header);
	const char *name;
	GElf_Sym entry;

	place_sections(module, sections, count);
	for (int i = 0; symbol_at(module, table, &header, i, &entry, &name); i++)
		if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx < count &&
		    sections[entry.st_shndx].placed)
			pd_vec_push(
				&symbols->all,
				(struct pd_symbol){
					.address = sections[entry.st_shndx].offset + entry.st_value,
					.size = PD_MIN(entry.st_size, UINT32_MAX),
					.name = name,
				});
	free(sections);
}
