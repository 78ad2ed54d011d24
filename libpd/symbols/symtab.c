/* The functions in an ELF file's symbol tables. */
#include <gelf.h>

#include "symbols/symbols.h"

struct symbol_table {
	Elf *elf;
	Elf_Data *entries;
	struct pd_str names;
	bool complete;	       /* .symtab, where .dynsym has only what is exported */
	uint64_t address_mask; /* on 32-bit Arm, the lowest bit tells Thumb code */
};

/* Assembly often has no types and sizes. Such a label runs up to the next symbol, but only a
 * complete table can tell where that is. */
static bool bound_label(const struct symbol_table *table, const GElf_Sym *entry,
			struct pd_symbol *symbol)
{
	Elf_Scn *section = elf_getscn(table->elf, entry->st_shndx);
	GElf_Shdr header;

	if (!section || !gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
	    symbol->address - header.sh_addr >= header.sh_size)
		return false;
	/* Arm's mapping symbols, local labels and annobin's notes are no functions. */
	if (!*symbol->name || *symbol->name == '$' || *symbol->name == '.')
		return false;
	if (!entry->st_size) {
		uint64_t room = header.sh_addr + header.sh_size - symbol->address;

		symbol->open_ended = true;
		symbol->size = table->complete ? PD_MIN(room, UINT32_MAX) : 1;
	}
	return true;
}

static void add_entry(struct pd_symbols *symbols, const struct symbol_table *table,
		      const GElf_Sym *entry)
{
	int type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
	struct pd_symbol symbol;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    entry->st_shndx == SHN_UNDEF || !entry->st_name || entry->st_name >= table->names.len)
		return;
	symbol = (struct pd_symbol){
		.address = entry->st_value & table->address_mask,
		.size = PD_MIN(entry->st_size, UINT32_MAX),
		.binding = binding == STB_LOCAL	 ? PD_BINDING_LOCAL
			   : binding == STB_WEAK ? PD_BINDING_WEAK
						 : PD_BINDING_GLOBAL,
		.indirect = type == STT_GNU_IFUNC,
		.name = table->names.ptr + entry->st_name,
	};
	if ((type != STT_NOTYPE && symbol.size) || bound_label(table, entry, &symbol))
		pd_vec_push(&symbols->all, symbol);
}

static bool add_table(struct pd_symbols *symbols, Elf *elf, Elf_Scn *section,
		      const GElf_Shdr *header)
{
	Elf_Data *names = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	struct symbol_table table = {
		.elf = elf,
		.entries = elf_getdata(section, NULL),
		.complete = header->sh_type == SHT_SYMTAB,
	};
	GElf_Ehdr file;
	GElf_Sym entry;

	if (!table.entries || !names || !names->d_buf || !names->d_size ||
	    ((const char *)names->d_buf)[names->d_size - 1] || !gelf_getehdr(elf, &file))
		return false;
	table.names = (struct pd_str){ names->d_buf, names->d_size };
	table.address_mask = file.e_machine == EM_ARM ? ~(uint64_t)1 : UINT64_MAX;
	for (int i = 1; gelf_getsym(table.entries, i, &entry); i++)
		add_entry(symbols, &table, &entry);
	return table.complete;
}

bool pd_symbols_add_elf(struct pd_symbols *symbols, Elf *elf)
{
	bool complete = false;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			complete |= add_table(symbols, elf, section, &header);
	return complete;
}

/* The kernel puts the sections of code one after another, except those that run only once. It sizes
 * the tables of stubs itself, so the place of what follows one is unknown. Sets each section's
 * offset plus 1, and leaves 0 where there is none. */
static void place_sections(const struct pd_elf *module, uint64_t *places)
{
	uint64_t end = 0, alignment;
	const char *name;
	GElf_Shdr header;

	for (size_t i = 1; i < module->header.e_shnum; i++) {
		if (!gelf_getshdr(elf_getscn(module->elf, i), &header) ||
		    !(name = elf_strptr(module->elf, module->header.e_shstrndx, header.sh_name)) ||
		    !strcmp(name, ".plt") || !strcmp(name, ".text.ftrace_trampoline"))
			return;
		if (!(header.sh_flags & SHF_EXECINSTR) || pd_str_starts(pd_str(name), ".init"))
			continue;
		alignment = PD_MAX(header.sh_addralign, 1);
		end = (end + alignment - 1) / alignment * alignment;
		places[i] = end + 1;
		end += header.sh_size;
	}
}

void pd_symbols_add_module(struct pd_symbols *symbols, const struct pd_elf *module)
{
	uint64_t *places = pd_alloc(module->header.e_shnum, sizeof(*places));
	GElf_Shdr header;
	Elf_Scn *table = pd_elf_section(module, ".symtab", &header);
	Elf_Data *entries = table ? elf_getdata(table, NULL) : NULL;
	const char *name;
	GElf_Sym entry;

	place_sections(module, places);
	for (int i = 0; entries && gelf_getsym(entries, i, &entry); i++)
		if (GELF_ST_TYPE(entry.st_info) == STT_FUNC &&
		    entry.st_shndx < module->header.e_shnum && places[entry.st_shndx] &&
		    (name = elf_strptr(module->elf, header.sh_link, entry.st_name)))
			pd_vec_push(&symbols->all,
				    (struct pd_symbol){ .address = places[entry.st_shndx] - 1 +
								   entry.st_value,
							.size = PD_MIN(entry.st_size, UINT32_MAX),
							.name = name });
	free(places);
}
