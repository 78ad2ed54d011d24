#include "elf/dwarf.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "elf/debuginfod.h"
#include "elf/places.h"

enum {
	COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	MAX_EXPANSION = 1100,	  /* deflate's best is 1032 */
	MAX_SECTIONS = 64,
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

static bool is_wanted(struct pd_str kind, unsigned parts)
{
	if (pd_str_ends(kind, ".dwo"))
		kind.len -= strlen(".dwo");
	for (size_t i = 0; i < PD_COUNT(debug_sections); i++)
		if (pd_str_is(kind, debug_sections[i].name))
			return debug_sections[i].parts & parts;
	return false;
}

static bool inflate_zlib(struct pd_str packed, char *out, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done = inflater &&
		    !libdeflate_zlib_decompress(inflater, packed.ptr, packed.len, out, size, NULL);

	libdeflate_free_decompressor(inflater);
	return done;
}

static struct pd_str inflate(struct pd_dwarf *dwarf, struct pd_str bytes, size_t header_size,
			     const GElf_Chdr *header)
{
	struct pd_str packed = { bytes.ptr + header_size, bytes.len - header_size };
	size_t size = header->ch_size;
	char *out;

	if (size > MAX_SECTION_BYTES || size / MAX_EXPANSION > packed.len)
		return (struct pd_str){ 0 };
	out = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (out == MAP_FAILED)
		return (struct pd_str){ 0 };
	madvise(out, size, MADV_HUGEPAGE);
	pd_vec_push(&dwarf->inflated, (struct pd_str){ out, size });
	if (header->ch_type == COMPRESSED_WITH_ZSTD
		    ? ZSTD_decompress(out, size, packed.ptr, packed.len) == size
		    : header->ch_type == ELFCOMPRESS_ZLIB && inflate_zlib(packed, out, size))
		return (struct pd_str){ out, size };
	return (struct pd_str){ 0 };
}

static struct pd_str contents_of(struct pd_dwarf *dwarf, Elf *elf, Elf_Scn *section,
				 const GElf_Shdr *header, bool gnu_compressed)
{
	const Elf_Data *raw = elf_rawdata(section, NULL);
	GElf_Chdr compression = { .ch_type = ELFCOMPRESS_ZLIB };
	struct pd_str bytes;

	if (!raw || !raw->d_buf)
		return (struct pd_str){ 0 };
	bytes = (struct pd_str){ raw->d_buf, raw->d_size };
	if (header->sh_flags & SHF_COMPRESSED) {
		if (!gelf_getchdr(section, &compression))
			return (struct pd_str){ 0 };
		return inflate(dwarf, bytes, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT),
			       &compression);
	}
	if (!gnu_compressed || bytes.len < 12 || !pd_str_starts(bytes, "ZLIB"))
		return bytes;
	memcpy(&compression.ch_size, bytes.ptr + 4, 8);
	compression.ch_size = be64toh(compression.ch_size);
	return inflate(dwarf, bytes, 12, &compression);
}

static Elf_Scn *add_section(Elf *view, size_t name, GElf_Word type, struct pd_str contents)
{
	GElf_Shdr header = { .sh_name = name, .sh_type = type, .sh_size = contents.len };
	Elf_Scn *section = elf_newscn(view);
	Elf_Data *data = elf_newdata(section);

	if (!data || !gelf_update_shdr(section, &header))
		return NULL;
	data->d_buf = (void *)contents.ptr;
	data->d_size = contents.len;
	return section;
}

/* The view is an ELF file that exists only as libelf's tables. libelf wants a descriptor for it,
 * and never uses that. Takes over the half-built handle. */
static struct pd_dwarf *begin_view(struct pd_dwarf *dwarf, GElf_Ehdr header)
{
	int fd = open("/", O_PATH | O_CLOEXEC);
	Elf_Scn *names;

	dwarf->view = elf_begin(fd, ELF_C_WRITE, NULL);
	if (dwarf->view && gelf_newehdr(dwarf->view, header.e_ident[EI_CLASS])) {
		pd_buf_add_char(&dwarf->names, '\0');
		for (size_t i = 0; i < dwarf->sections.count; i++) {
			const struct pd_dwarf_section *section = &dwarf->sections.items[i];

			/* An index makes libdw 0.188 overlook the rest of a package. */
			if (pd_str_ends(pd_str(section->name), "_index"))
				continue;
			if (section->bytes.len && add_section(dwarf->view, dwarf->names.len,
							      SHT_PROGBITS, section->bytes))
				pd_buf_add(&dwarf->names, section->name, strlen(section->name) + 1);
		}
		names = add_section(dwarf->view, 0, SHT_STRTAB, pd_buf_str(&dwarf->names));
		header.e_shstrndx = elf_ndxscn(names);
		header.e_phnum = 0;
		if (names && gelf_update_ehdr(dwarf->view, &header))
			dwarf->dwarf = dwarf_begin_elf(dwarf->view, DWARF_C_READ, NULL);
	}
	if (fd >= 0)
		close(fd);
	if (dwarf->dwarf)
		return dwarf;
	pd_dwarf_close(dwarf);
	return NULL;
}

struct pd_dwarf *pd_dwarf_of_sections(const struct pd_elf *like,
				      const struct pd_dwarf_section *sections, size_t count)
{
	struct pd_dwarf *dwarf = pd_alloc(1, sizeof(*dwarf));

	for (size_t i = 0; i < count; i++)
		pd_vec_push(&dwarf->sections, sections[i]);
	return begin_view(dwarf, like->header);
}

struct pd_str pd_dwarf_section(const struct pd_dwarf *dwarf, const char *name)
{
	for (size_t i = 0; i < dwarf->sections.count; i++)
		if (!strcmp(dwarf->sections.items[i].name, name))
			return dwarf->sections.items[i].bytes;
	return (struct pd_str){ 0 };
}

/* Sets *link to the contents of .gnu_debugaltlink, which stays out of the view so that libdw never
 * opens that path unchecked. */
static struct pd_dwarf *open_alone(const struct pd_elf *file, unsigned parts, struct pd_str *link)
{
	struct pd_dwarf *dwarf = pd_alloc(1, sizeof(*dwarf));
	Elf *source = elf_memory((char *)file->image, file->size);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(source, section));) {
		struct pd_str name;
		bool gnu_compressed;
		const char *text;
		char plain[32];

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    !(text = elf_strptr(source, file->header.e_shstrndx, header.sh_name)))
			continue;
		name = pd_str(text);
		if (pd_str_is(name, ".gnu_debugaltlink") && !link->ptr)
			*link = contents_of(dwarf, source, section, &header, false);
		gnu_compressed = pd_str_skip(&name, ".zdebug_");
		if (!(gnu_compressed || pd_str_skip(&name, ".debug_")) || !is_wanted(name, parts))
			continue;
		snprintf(plain, sizeof(plain), ".debug_%s", name.ptr);
		if (!pd_dwarf_section(dwarf, plain).ptr && dwarf->sections.count < MAX_SECTIONS)
			pd_vec_push(&dwarf->sections,
				    (struct pd_dwarf_section){
					    pd_arena_copy(&dwarf->arena, plain, strlen(plain)),
					    contents_of(dwarf, source, section, &header,
							gnu_compressed) });
	}
	elf_end(source);
	/* An alternate file may hold nothing but strings, which libdw takes for no DWARF at all. */
	if (dwarf->sections.count == 1 && pd_dwarf_section(dwarf, ".debug_str").len)
		pd_vec_push(&dwarf->sections,
			    (struct pd_dwarf_section){ ".debug_frame", PD_STR("\0") });
	return begin_view(dwarf, file->header);
}

static struct pd_elf *find_alternate(const struct pd_elf *file, const struct pd_search *search,
				     const char *name, const struct pd_build_id *id)
{
	char *real_path = realpath(file->path, NULL);
	struct pd_places places = { 0 };
	struct pd_elf *found = NULL;

	pd_places_add(&places, "%s", name);
	if (search->symfs)
		pd_places_add(&places, "%s/%s", search->symfs, name);
	if (real_path) {
		pd_places_by_link(&places, search, real_path, name);
		pd_places_by_link(&places, search, real_path, pd_str_basename(pd_str(name)).ptr);
	}
	for (size_t i = 0; i < search->debug_dirs.count; i++)
		pd_places_add(&places, "%s/%s", search->debug_dirs.items[i],
			      strstr(name, ".dwz/") ?: name);
	pd_places_by_id(&places, search, id);
	for (size_t i = 0; !found && i < places.paths.count; i++) {
		found = pd_elf_open(places.paths.items[i]);
		if (found && !pd_elf_is(found, id)) {
			pd_elf_close(found);
			found = NULL;
		}
	}
	pd_places_release(&places);
	free(real_path);
	return found ? found : pd_debuginfod_fetch(search, id, false);
}

struct pd_dwarf *pd_dwarf_open(const struct pd_elf *file, unsigned parts,
			       const struct pd_search *search)
{
	struct pd_str link = { 0 }, name, ignored;
	struct pd_dwarf *dwarf = open_alone(file, parts, &link);
	struct pd_build_id id;

	if (!dwarf || !(parts & WITH_DIES) || !pd_str_split(&link, '\0', &name) || !link.ptr)
		return dwarf;
	id = pd_build_id_from(link.ptr, link.len);
	dwarf->alternate_file = find_alternate(file, search, name.ptr, &id);
	if (dwarf->alternate_file)
		dwarf->alternate = open_alone(dwarf->alternate_file, parts, &ignored);
	if (dwarf->alternate)
		dwarf_setalt(dwarf->dwarf, dwarf->alternate->dwarf);
	else
		dwarf->missing_alternate = name.ptr;
	return dwarf;
}

static void close_alone(struct pd_dwarf *dwarf)
{
	if (!dwarf)
		return;
	dwarf_end(dwarf->dwarf);
	elf_end(dwarf->view);
	for (size_t i = 0; i < dwarf->inflated.count; i++)
		munmap((void *)dwarf->inflated.items[i].ptr, dwarf->inflated.items[i].len);
	free(dwarf->inflated.items);
	free(dwarf->sections.items);
	pd_arena_release(&dwarf->arena);
	pd_buf_release(&dwarf->names);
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
