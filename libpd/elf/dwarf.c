#include "elf/dwarf.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/load.h"
#include "elf/find.h"
#include "elf/inflated.h"

enum {
	MAX_EXPANSION = 1100, /* deflate's best is 1032 */
	MIN_MAPPED_BYTES = 64 << 10,
	MIN_STORED_BYTES = 256 << 10,
	MIN_RELEASED_BYTES = 64 << 20,
	MAX_SECTIONS = 32,
	NAMES_AT = 3 << 10, /* after the headers of that many sections */
	MAX_HEADER_BYTES = 4 << 10,
	WITH_DIES = PD_DWARF_UNITS | PD_DWARF_LINES
};

#define MAX_SECTION_BYTES (8ULL << 30)

static const struct {
	const char *name;
	unsigned parts;
} debug_sections[] = {
	{ "info", WITH_DIES },	      { "abbrev", WITH_DIES },	    { "str", WITH_DIES },
	{ "str_offsets", WITH_DIES }, { "line_str", WITH_DIES },    { "addr", WITH_DIES },
	{ "ranges", WITH_DIES },      { "rnglists", WITH_DIES },    { "aranges", PD_DWARF_LINES },
	{ "types", WITH_DIES },	      { "cu_index", WITH_DIES },    { "tu_index", WITH_DIES },
	{ "line", PD_DWARF_LINES },   { "frame", PD_DWARF_FRAMES },
};

_Static_assert(2 * PD_COUNT(debug_sections) < MAX_SECTIONS, "each may have a .dwo twin");

static bool is_wanted(struct pd_str kind, unsigned parts)
{
	if (pd_str_ends(kind, ".dwo"))
		kind.len -= strlen(".dwo");
	for (size_t i = 0; i < PD_COUNT(debug_sections); i++)
		if (pd_str_is(kind, debug_sections[i].name))
			return debug_sections[i].parts & parts;
	return false;
}

/* Take the compression header off the section's bytes. False if that is damaged. */
static bool read_compression(struct pd_dwarf_section *section, Elf *elf, Elf_Scn *source,
			     bool gnu_style)
{
	struct pd_str bytes = section->bytes;
	GElf_Chdr header = { .ch_type = ELFCOMPRESS_ZLIB };
	size_t skipped = gnu_style ? 12 : gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);

	if (bytes.len < skipped || (!gnu_style && !gelf_getchdr(source, &header)))
		return false;
	section->bytes = (struct pd_str){ bytes.ptr + skipped, bytes.len - skipped };
	section->compression = header.ch_type;
	section->size = gnu_style ? pd_load_u64(bytes.ptr + 4, PD_FROM_BIG_ENDIAN) : header.ch_size;
	return section->compression && section->size <= MAX_SECTION_BYTES &&
	       section->size / MAX_EXPANSION <= bytes.len;
}

static bool is_mappable(const struct pd_elf *file, const struct pd_dwarf_section *section)
{
	return file->map && !file->map->copied && !section->compression &&
	       section->size >= MIN_MAPPED_BYTES &&
	       (uintptr_t)section->bytes.ptr - (uintptr_t)file->image < file->size;
}

/* Debug sections can be gigabytes, of which little is read, so mapping beats copying. */
static bool map_section(const struct pd_elf *file, struct pd_str bytes, char *out)
{
	size_t offset = bytes.ptr - file->image, lead = offset % getpagesize();
	struct stat status;
	int fd = pd_open_regular(file->path, &status);
	bool mapped = fd >= 0 && status.st_dev == file->status.st_dev &&
		      status.st_ino == file->status.st_ino &&
		      mmap(out - lead, lead + bytes.len, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, fd,
			   (off_t)(offset - lead)) != MAP_FAILED;

	if (fd >= 0)
		close(fd);
	return mapped;
}

/* Give each section its offset, and return the image's size. A mapped one gets whole pages. */
static size_t lay_out(struct pd_dwarf *dwarf, const struct pd_elf *file)
{
	size_t page = getpagesize(), end = MAX_HEADER_BYTES;

	for (size_t i = 0; i < dwarf->sections.count; i++) {
		struct pd_dwarf_section *section = &dwarf->sections.items[i];

		if (!section->compression)
			section->size = section->bytes.len;
		section->offset = end;
		end += section->size;
		if (section->stored || is_mappable(file, section)) {
			section->offset =
				((section->offset + page - 1) & -page) +
				(section->stored ? 0 : (section->bytes.ptr - file->image) % page);
			end = (section->offset + section->size + page - 1) & -page;
		}
	}
	return end;
}

static void fill_section(const struct pd_elf *file, struct pd_dwarf_section *section, char *out)
{
	if (section->compression)
		section->bytes = section->stored || pd_inflate_section(section, out)
					 ? (struct pd_str){ out, section->size }
					 : (struct pd_str){ 0 };
	else if (!(section->stored =
			   is_mappable(file, section) && map_section(file, section->bytes, out)) &&
		 section->size)
		memcpy(out, section->bytes.ptr, section->size);
}

/* Write numbers in the file's byte order. Each letter of the layout gives one's width: 2 or 4
 * bytes, or 'A' for that of an address. */
static char *put_fields(char *out, const struct pd_elf *file, const char *layout,
			const uint64_t *values)
{
	bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	int address = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;

	for (; *layout; layout++, values++)
		for (int i = 0, width = *layout == 'A' ? address : *layout - '0'; i < width; i++)
			*out++ = (char)(*values >> 8 * (big_endian ? width - 1 - i : i));
	return out;
}

static char *put_section_header(char *out, const struct pd_elf *file, size_t name, uint32_t type,
				uint64_t offset, uint64_t size)
{
	return put_fields(out, file, "44AAAA44AA",
			  (uint64_t[]){ name, type, 0, 0, offset, size, 0, 0, 1, 0 });
}

/* The image starts with the file header, the section headers and the sections' names. */
static void put_headers(const struct pd_dwarf *dwarf, const struct pd_elf *file)
{
	bool wide = file->header.e_ident[EI_CLASS] == ELFCLASS64;
	size_t entry = wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), count = 1, names = 1;
	char *image = dwarf->image->start, *out = image + sizeof(Elf64_Ehdr) + entry;

	for (size_t i = 0; i < dwarf->sections.count; i++) {
		const struct pd_dwarf_section *section = &dwarf->sections.items[i];

		/* A package's index is for split.c alone. */
		if (!section->bytes.len || pd_str_ends(pd_str(section->name), "_index"))
			continue;
		out = put_section_header(out, file, names, SHT_PROGBITS, section->offset,
					 section->size);
		names = stpcpy(image + NAMES_AT + names, section->name) + 1 - (image + NAMES_AT);
		count++;
	}
	put_section_header(out, file, 0, SHT_STRTAB, NAMES_AT, names);
	put_fields(mempcpy(image, file->header.e_ident, EI_NIDENT), file, "224AAA4222222",
		   (uint64_t[]){ file->header.e_type, file->header.e_machine, EV_CURRENT, 0, 0,
				 sizeof(Elf64_Ehdr), file->header.e_flags,
				 wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), 0, 0, entry,
				 count + 1, count });
}

/* Takes over the handle, which so far has only its list of sections. */
static struct pd_dwarf *begin(struct pd_dwarf *dwarf, const struct pd_elf *file)
{
	size_t size = lay_out(dwarf, file);
	struct pd_error err;

	dwarf->image = pd_map_zeroes(size, file->map, file->path, &err);
	if (!dwarf->image)
		pd_out_of_memory();
	madvise(dwarf->image->start, size, MADV_HUGEPAGE);
	pd_map_inflated(file, dwarf->sections.items, dwarf->sections.count, dwarf->image->start);
	for (size_t i = 0; i < dwarf->sections.count; i++)
		fill_section(file, &dwarf->sections.items[i],
			     dwarf->image->start + dwarf->sections.items[i].offset);
	put_headers(dwarf, file);
	dwarf->elf = elf_memory(dwarf->image->start, size);
	dwarf->dwarf = dwarf->elf ? dwarf_begin_elf(dwarf->elf, DWARF_C_READ, NULL) : NULL;
	if (!dwarf->dwarf) {
		pd_dwarf_close(dwarf);
		return NULL;
	}
	dwarf_new_oom_handler(dwarf->dwarf, pd_out_of_memory);
	return dwarf;
}

struct pd_dwarf *pd_dwarf_of_sections(const struct pd_elf *file,
				      const struct pd_dwarf_section *sections, size_t count)
{
	struct pd_dwarf *dwarf = pd_alloc(1, sizeof(*dwarf));

	for (size_t i = 0; i < count && i < MAX_SECTIONS; i++)
		pd_vec_push(&dwarf->sections, sections[i]);
	return begin(dwarf, file);
}

struct pd_str pd_dwarf_section(const struct pd_dwarf *dwarf, const char *name)
{
	for (size_t i = 0; i < dwarf->sections.count; i++)
		if (!strcmp(dwarf->sections.items[i].name, name))
			return dwarf->sections.items[i].bytes;
	return (struct pd_str){ 0 };
}

/* Sets *link to the contents of .gnu_debugaltlink, which stays out of the image so that libdw never
 * opens that path unchecked. */
static struct pd_dwarf *open_alone(const struct pd_elf *file, unsigned parts,
				   const struct pd_search *search, struct pd_str *link)
{
	struct pd_dwarf *dwarf = pd_alloc(1, sizeof(*dwarf));
	Elf *elf = elf_memory((char *)file->image, file->size);
	GElf_Shdr header;

	for (Elf_Scn *source = NULL; elf && (source = elf_nextscn(elf, source));) {
		struct pd_dwarf_section section = { .compression = 0 };
		struct pd_str name;
		const char *text;
		bool gnu_style;

		if (!gelf_getshdr(source, &header) || header.sh_type == SHT_NOBITS ||
		    !(text = elf_strptr(elf, file->header.e_shstrndx, header.sh_name)))
			continue;
		name = pd_str(text);
		section.bytes = pd_elf_bytes(file, header.sh_offset, header.sh_size);
		if (pd_str_is(name, ".gnu_debugaltlink") && !link->ptr)
			*link = section.bytes;
		gnu_style = pd_str_skip(&name, ".zdebug_");
		if (!(gnu_style || pd_str_skip(&name, ".debug_")) || !is_wanted(name, parts))
			continue;
		gnu_style = gnu_style && pd_str_starts(section.bytes, "ZLIB");
		if ((gnu_style || header.sh_flags & SHF_COMPRESSED) &&
		    !read_compression(&section, elf, source, gnu_style))
			continue;
		section.stored =
			section.size >= MIN_STORED_BYTES && file->build_id.len && !search->no_cache;
		snprintf(section.name, sizeof(section.name), ".debug_%.16s", name.ptr);
		if (section.bytes.len && !pd_dwarf_section(dwarf, section.name).ptr)
			pd_vec_push(&dwarf->sections, section);
	}
	elf_end(elf);
	/* dwz may leave only strings in an alternate file. An empty table makes it a DWARF file. */
	if (dwarf->sections.count == 1 && pd_dwarf_section(dwarf, ".debug_str").len)
		pd_vec_push(&dwarf->sections,
			    (struct pd_dwarf_section){ .name = ".debug_frame",
						       .bytes = PD_STR("\0\0\0\0") });
	return begin(dwarf, file);
}

struct pd_elf *pd_find_alternate(const struct pd_elf *file, struct pd_str link,
				 const struct pd_search *search)
{
	struct pd_wanted wanted = { .served_as = "debuginfo" };
	struct pd_error ignored;
	struct pd_elf *found;
	struct pd_str name;
	char *real_path;

	if (!pd_str_split(&link, '\0', &name) || !link.ptr)
		return NULL;
	wanted.id = pd_build_id_from(link.ptr, link.len);
	wanted.linked_from = real_path = realpath(file->path, NULL);
	wanted.path = name.ptr;
	wanted.link = real_path ? name.ptr : NULL;
	found = pd_find_file(search, &wanted, &ignored);
	free(real_path);
	return found;
}

struct pd_dwarf *pd_dwarf_open(const struct pd_elf *file, unsigned parts,
			       const struct pd_search *search)
{
	struct pd_str link = { 0 }, ignored;
	struct pd_dwarf *dwarf = open_alone(file, parts, search, &link);

	if (!dwarf || !(parts & WITH_DIES) || !link.len || !memchr(link.ptr, '\0', link.len))
		return dwarf;
	dwarf->alternate_file = pd_find_alternate(file, link, search);
	if (dwarf->alternate_file)
		dwarf->alternate = open_alone(dwarf->alternate_file, parts, search, &ignored);
	if (dwarf->alternate)
		dwarf_setalt(dwarf->dwarf, dwarf->alternate->dwarf);
	else
		dwarf->missing_alternate = link.ptr;
	return dwarf;
}

void pd_dwarf_release_pages(const struct pd_dwarf *dwarf)
{
	size_t page = getpagesize();

	for (; dwarf && dwarf->image->size >= MIN_RELEASED_BYTES; dwarf = dwarf->alternate) {
		for (size_t i = 0; i < dwarf->sections.count; i++) {
			const struct pd_dwarf_section *section = &dwarf->sections.items[i];

			if (section->stored)
				madvise(dwarf->image->start + section->offset / page * page,
					section->offset % page + section->size, MADV_DONTNEED);
		}
	}
}

static void close_alone(struct pd_dwarf *dwarf)
{
	if (!dwarf)
		return;
	dwarf_end(dwarf->dwarf);
	elf_end(dwarf->elf);
	pd_unmap(dwarf->image);
	free(dwarf->sections.items);
	free(dwarf);
}

void pd_dwarf_close(struct pd_dwarf *dwarf)
{
	struct pd_dwarf *alternate = dwarf ? dwarf->alternate : NULL;
	struct pd_elf *alternate_file = dwarf ? dwarf->alternate_file : NULL;

	close_alone(dwarf);
	close_alone(alternate);
	pd_elf_close(alternate_file);
}
