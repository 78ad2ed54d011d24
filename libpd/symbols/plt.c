/* Linkers lay out and order PLT entries each in their own way. What they share is a jump through a
 * slot of the GOT, and a relocation that says which function fills that slot. */
#include <gelf.h>

#include "base/buf.h"
#include "base/load.h"
#include "base/table.h"
#include "symbols/symbols.h"

#ifndef R_AARCH64_IRELATIVE /* musl */
#define R_AARCH64_IRELATIVE 1032
#endif

struct plt_reader {
	struct pd_symbols *symbols;
	Elf *elf;
	bool x86;
	struct pd_map ifunc_names; /* by the address of the resolver */
	struct pd_map slot_names;  /* by the address of the slot */
	struct pd_buf name;
};

static void index_ifuncs(struct plt_reader *reader)
{
	for (size_t i = 0; i < reader->symbols->all.count; i++) {
		const struct pd_symbol *symbol = &reader->symbols->all.items[i];
		const char *known;

		if (!symbol->indirect)
			continue;
		known = pd_map_get(&reader->ifunc_names, symbol->address);
		if (!known || strspn(symbol->name, "_") < strspn(known, "_"))
			pd_map_put(&reader->ifunc_names, symbol->address, (void *)symbol->name);
	}
}

static void index_slots(struct plt_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *table = elf_getscn(reader->elf, header->sh_link);
	Elf_Data *relocations = elf_getdata(section, NULL), *entries = elf_getdata(table, NULL);
	GElf_Shdr table_header = { 0 };
	GElf_Rela relocation;
	GElf_Sym entry;

	gelf_getshdr(table, &table_header);
	for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
		uint64_t type = GELF_R_TYPE(relocation.r_info);
		char *name = NULL;

		if (type == (reader->x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE))
			name = pd_map_get(&reader->ifunc_names, relocation.r_addend);
		else if ((type == (reader->x86 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT) ||
			  type == (reader->x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT)) &&
			 gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &entry))
			name = elf_strptr(reader->elf, table_header.sh_link, entry.st_name);
		if (name && *name)
			pd_map_put(&reader->slot_names, relocation.r_offset, name);
	}
}

/* With no target, it is the code that calls the dynamic linker. */
static void add_stub(struct plt_reader *reader, uint64_t address, uint32_t size, const char *target)
{
	struct pd_symbol symbol = {
		.address = address, .size = size, .stub = true, .name = ".plt"
	};

	if (target) {
		reader->name.len = 0;
		pd_buf_add_text(&reader->name, target);
		pd_buf_add_text(&reader->name, "@plt");
		symbol.name =
			pd_arena_copy(&reader->symbols->names, reader->name.ptr, reader->name.len);
	}
	pd_vec_push(&reader->symbols->all, symbol);
}

/* An entry has "jmp *slot(%rip)" somewhere in its 16 bytes, or is just that in 8. */
static void read_x86_stubs(struct plt_reader *reader, uint64_t address, const Elf_Data *code)
{
	const unsigned char *bytes = code->d_buf;
	size_t size;

	for (size_t at = 0; at + 8 <= code->d_size; at += size) {
		const char *target = NULL;
		bool bare_jump = !memcmp(bytes + at, "\xff\x25", 2) && bytes[at + 6] != 0x68;

		size = bare_jump || at + 16 > code->d_size ? 8 : 16;
		for (size_t jump = at; !target && jump + 6 <= at + size; jump++)
			if (!memcmp(bytes + jump, "\xff\x25", 2))
				target = pd_map_get(
					&reader->slot_names,
					address + jump + 6 +
						(int32_t)pd_load_u32(bytes + jump + 2,
								     PD_FROM_LITTLE_ENDIAN));
		add_stub(reader, address + at, size, target);
	}
}

/* An entry is "adrp x16, page; ldr x17, [x16, offset]" and two instructions more. */
static void read_aarch64_stubs(struct plt_reader *reader, uint64_t address, const Elf_Data *code)
{
	const unsigned char *bytes = code->d_buf;

	for (size_t at = 0; at + 16 <= code->d_size; at += 4) {
		uint32_t adrp = pd_load_u32(bytes + at, PD_FROM_LITTLE_ENDIAN),
			 ldr = pd_load_u32(bytes + at + 4, PD_FROM_LITTLE_ENDIAN);
		uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), slot;

		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		pages -= (pages & 1 << 20) * 2;
		slot = ((address + at) & ~(uint64_t)0xfff) + (pages << 12) +
		       (ldr >> 10 & 0xfff) * 8;
		add_stub(reader, address + at, 16, pd_map_get(&reader->slot_names, slot));
	}
}

static void read_section(struct plt_reader *reader, Elf_Scn *section, size_t section_names)
{
	GElf_Shdr header;
	const char *name;
	Elf_Data *code;

	if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
		return;
	name = elf_strptr(reader->elf, section_names, header.sh_name);
	if (!name || (strncmp(name, ".plt", 4) && strcmp(name, ".iplt")))
		return;
	code = elf_getdata(section, NULL);
	if (code && code->d_buf)
		(reader->x86 ? read_x86_stubs : read_aarch64_stubs)(reader, header.sh_addr, code);
}

void pd_symbols_add_plt(struct pd_symbols *symbols, Elf *elf)
{
	struct plt_reader reader = { .symbols = symbols, .elf = elf };
	size_t section_names;
	GElf_Shdr header;
	GElf_Ehdr file;

	if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &section_names) ||
	    (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
		return;
	reader.x86 = file.e_machine == EM_X86_64;
	index_ifuncs(&reader);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    (header.sh_flags & SHF_ALLOC))
			index_slots(&reader, section, &header);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		read_section(&reader, section, section_names);
	pd_map_release(&reader.ifunc_names, NULL);
	pd_map_release(&reader.slot_names, NULL);
	pd_buf_release(&reader.name);
}
