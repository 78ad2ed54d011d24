#include "elf/file.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "elf/unpack.h"

enum {
	GO_BUILD_ID_NOTE = 4,
	MIN_PAGE_BYTES = 4096,
	MAX_DIGESTED_BYTES = 1 << 30,
	DIGESTED_AT_ONCE = 4 << 20,
	HOST_BYTE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB
};

struct pd_str pd_elf_bytes(const struct pd_elf *file, uint64_t offset, uint64_t size)
{
	if (offset > file->size || size > file->size - offset)
		return (struct pd_str){ 0 };
	return (struct pd_str){ file->image + offset, size };
}

static const char *section_name(const struct pd_elf *file, const GElf_Shdr *header)
{
	const char *name = elf_strptr(file->elf, file->header.e_shstrndx, header->sh_name);

	return name ? name : "";
}

Elf_Scn *pd_elf_section(const struct pd_elf *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    header->sh_size && !strcmp(section_name(file, header), name))
			return section;
	return NULL;
}

struct pd_str pd_elf_section_bytes(const struct pd_elf *file, const char *name)
{
	GElf_Shdr header;

	if (!pd_elf_section(file, name, &header))
		return (struct pd_str){ 0 };
	return pd_elf_bytes(file, header.sh_offset, header.sh_size);
}

size_t pd_elf_symbol(const struct pd_elf *file, struct pd_str name, uint64_t *address)
{
	GElf_Shdr header;
	Elf_Scn *table = pd_elf_section(file, ".symtab", &header)
				 ?: pd_elf_section(file, ".dynsym", &header);
	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
	size_t found = 0;
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *text = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (text && symbol.st_shndx != SHN_UNDEF && pd_str_is(name, text) && !found++)
			*address = symbol.st_value;
	}
	return found;
}

static struct pd_str note_at(const struct pd_elf *file, uint64_t offset, uint64_t size,
			     size_t alignment, const char *owner, uint32_t type)
{
	struct pd_notes notes = { pd_elf_bytes(file, offset,
					       PD_MIN(size, (uint64_t)PD_MAX_NOTES_BYTES)),
				  alignment, file->header.e_ident[EI_DATA] != HOST_BYTE_ORDER };

	return pd_note_find(notes, owner, type);
}

/* Sections come first, because a separate debug file's segments point at nothing. */
static struct pd_str find_note(const struct pd_elf *file, const char *owner, uint32_t type)
{
	struct pd_str note = { 0 };
	GElf_Shdr header;
	GElf_Phdr segment;
	int tries = 32;

	for (Elf_Scn *section = NULL; !note.ptr && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE && tries-- > 0)
			note = note_at(file, header.sh_offset, header.sh_size, header.sh_addralign,
				       owner, type);
	for (int i = 0; !note.ptr && i < file->header.e_phnum; i++)
		if (gelf_getphdr(file->elf, i, &segment) && segment.p_type == PT_NOTE &&
		    tries-- > 0)
			note = note_at(file, segment.p_offset, segment.p_filesz, segment.p_align,
				       owner, type);
	return note;
}

static void survey_sections(struct pd_elf *file)
{
	bool needs_relocation = false;
	GElf_Shdr header;

	file->has_code = !elf_nextscn(file->elf, NULL);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *name;

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    !header.sh_size)
			continue;
		name = section_name(file, &header);
		file->has_code |= !!(header.sh_flags & SHF_EXECINSTR);
		file->has_symtab |= header.sh_type == SHT_SYMTAB;
		file->has_dwarf |= !strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info");
		needs_relocation |=
			!strcmp(name, ".rela.debug_info") || !strcmp(name, ".rel.debug_info");
	}
	/* As in a kernel module: read as it stands, its DWARF would give wrong names. */
	if (needs_relocation && file->header.e_type == ET_REL)
		file->has_dwarf = false;
}

static void read_identity(struct pd_elf *file)
{
	struct pd_str note = find_note(file, "GNU", NT_GNU_BUILD_ID);

	file->build_id = pd_build_id_from(note.ptr, note.len);
	/* Without a build id, the entry point and the tables' offsets are the best cheap sign. */
	if (!note.len)
		note = pd_elf_bytes(file, offsetof(Elf64_Ehdr, e_entry), PD_BUILD_ID_SIZE);
	file->marker = note.ptr;
	file->marker_was = pd_build_id_from(note.ptr, note.len);
}

/* libelf allocates for every section at once, and the extended count allows billions. */
static bool has_plain_header(const struct pd_elf *file)
{
	const Elf64_Ehdr *wide = (const Elf64_Ehdr *)file->image;
	const Elf32_Ehdr *narrow = (const Elf32_Ehdr *)file->image;

	if (file->size < sizeof(*wide) || memcmp(file->image, ELFMAG, SELFMAG))
		return false;
	if (wide->e_ident[EI_CLASS] == ELFCLASS64)
		return (wide->e_shnum || !wide->e_shoff) && wide->e_phnum != PN_XNUM;
	return (narrow->e_shnum || !narrow->e_shoff) && narrow->e_phnum != PN_XNUM;
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
	pd_catch_out_of_memory();
}

static struct pd_elf *parse(struct pd_elf *file, const char *path)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	GElf_Phdr segment;

	pthread_once(&once, start_libelf);
	file->path = pd_strdup(path);
	if (!file->image || !has_plain_header(file) ||
	    !(file->elf = elf_memory((char *)file->image, file->size)) ||
	    !gelf_getehdr(file->elf, &file->header)) {
		pd_elf_close(file);
		return NULL;
	}
	for (int i = 0; i < file->header.e_phnum; i++)
		if (gelf_getphdr(file->elf, i, &segment) && segment.p_type == PT_LOAD)
			pd_vec_push(&file->segments, segment);
	survey_sections(file);
	read_identity(file);
	return file;
}

struct pd_elf *pd_elf_from_memory(void *image, size_t size, const char *path)
{
	struct pd_elf *file = pd_alloc(1, sizeof(*file));

	file->image = image;
	file->size = size;
	return parse(file, path);
}

static struct pd_elf *not_elf(const char *path, struct pd_error *err)
{
	pd_error_set(err, ENOEXEC, "%s is not an ELF file", path);
	return NULL;
}

struct pd_elf *pd_elf_from_fd(int fd, const char *path, struct pd_error *err)
{
	struct pd_mapped *map;
	struct pd_elf *file;
	struct stat status;

	/* Mapped, never read: a read of a file such as /proc/kmsg would consume it. */
	if (fstat(fd, &status) < 0 || !(map = pd_map_file(fd, status.st_size, path, err)))
		return errno == ENOMEM ? NULL : not_elf(path, err);
	file = pd_alloc(1, sizeof(*file));
	file->status = status;
	file->image = pd_unpack((struct pd_str){ map->start, map->size }, &file->size);
	if (file->image) {
		pd_unmap(map);
	} else {
		file->map = map;
		file->image = map->start;
		file->size = map->size;
	}
	return parse(file, path) ?: not_elf(path, err);
}

struct pd_elf *pd_elf_open(const char *path, struct pd_error *err)
{
	int fd = pd_open_regular(path, NULL);
	struct pd_elf *file;

	if (fd < 0) {
		pd_error_set(err, errno, "%s: %m", path);
		return errno == EINVAL ? not_elf(path, err) : NULL;
	}
	file = pd_elf_from_fd(fd, path, err);
	close(fd);
	return file;
}

struct pd_elf *pd_elf_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	return pd_elf_from_memory(memcpy(pd_alloc(size, 1), header, size), size, "[vdso]");
}

struct pd_elf *pd_elf_borrow(const struct pd_elf *file)
{
	struct pd_elf *twin = pd_alloc(1, sizeof(*twin));

	*twin = *file;
	twin->borrowed = true;
	twin->elf = elf_memory((char *)file->image, file->size);
	return twin;
}

void pd_elf_close(struct pd_elf *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (!file->borrowed) {
		if (!file->map)
			free((void *)file->image);
		pd_unmap(file->map);
		free(file->segments.items);
		free(file->path);
	}
	free(file);
}

bool pd_is_same_version(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       !memcmp(&a->st_mtim, &b->st_mtim, sizeof(a->st_mtim)) &&
	       (!a->st_nlink || !b->st_nlink ||
		!memcmp(&a->st_ctim, &b->st_ctim, sizeof(a->st_ctim)));
}

/* A file without a build id has no bytes that are sure to change, so its time must tell. */
static bool was_written(const struct pd_elf *file)
{
	const struct stat *was = &file->status;
	struct stat now;

	return !file->build_id.len && !stat(file->path, &now) && now.st_dev == was->st_dev &&
	       now.st_ino == was->st_ino &&
	       memcmp(&now.st_mtim, &was->st_mtim, sizeof(now.st_mtim)) != 0;
}

bool pd_elf_intact(const struct pd_elf *file)
{
	return !file->map ||
	       (!memcmp(file->marker, file->marker_was.bytes, file->marker_was.len) &&
		pd_mapped_is_whole(file->map) && (file->map->copied || !was_written(file)));
}

bool pd_elf_may_be_rewritten(const struct pd_elf *file)
{
	struct pd_str path = pd_str(file->path);

	return file->map && !pd_str_starts(path, "/usr/") && !pd_str_starts(path, "/lib");
}

void pd_elf_pin(struct pd_elf *file)
{
	if (!pd_elf_may_be_rewritten(file) || file->map->copied)
		return;
	pd_mapped_copy(file->map);
	if (was_written(file))
		file->map->cut = true;
}

void pd_elf_release_pages(const struct pd_elf *file)
{
	if (file->map && !file->map->copied)
		madvise(file->map->start, file->map->size, MADV_DONTNEED);
}

/* In parts, so that a large file is never all in the recorder's memory. */
static XXH128_hash_t digest_range(const struct pd_elf *file, size_t start, size_t len,
				  uint64_t seed)
{
	XXH3_state_t state;

	memset(&state, 0, sizeof(state));
	XXH3_128bits_reset_withSeed(&state, seed);
	for (size_t at = 0; at < len; at += DIGESTED_AT_ONCE) {
		XXH3_128bits_update(&state, file->image + start + at,
				    PD_MIN(len - at, (size_t)DIGESTED_AT_ONCE));
		if (len > DIGESTED_AT_ONCE)
			pd_elf_release_pages(file);
	}
	return XXH3_128bits_digest(&state);
}

/* Of a huge file only both ends count: the code is at one, and the symbols at the other. */
static XXH128_hash_t digest_of(const struct pd_elf *file)
{
	struct pd_str go_id = find_note(file, "Go", GO_BUILD_ID_NOTE);
	size_t half = MAX_DIGESTED_BYTES / 2;

	/* Some build systems set Go's id to a short constant, such as "redacted". */
	if (go_id.len >= PD_BUILD_ID_SIZE)
		return XXH3_128bits(go_id.ptr, go_id.len);
	if (file->size <= MAX_DIGESTED_BYTES)
		return digest_range(file, 0, file->size, 0);
	return digest_range(file, 0, half,
			    file->size + digest_range(file, file->size - half, half, 0).low64);
}

struct pd_build_id pd_elf_id(const struct pd_elf *file)
{
	struct pd_build_id id = { .len = PD_BUILD_ID_SIZE };
	XXH128_canonical_t digest;

	if (file->build_id.len)
		return file->build_id;
	XXH128_canonicalFromHash(&digest, digest_of(file));
	memcpy(mempcpy(id.bytes, &digest, sizeof(digest)), PD_DIGEST_MARK,
	       PD_BUILD_ID_SIZE - sizeof(digest));
	return id;
}

bool pd_elf_is(const struct pd_elf *file, const struct pd_build_id *id)
{
	struct pd_build_id own = pd_build_id_is_digest(id) ? pd_elf_id(file) : file->build_id;

	return pd_build_id_equal(&own, id);
}

bool pd_elf_address(const struct pd_elf *file, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < file->segments.count; i++) {
		const GElf_Phdr *segment = &file->segments.items[i];

		if (offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool pd_elf_offset(const struct pd_elf *file, uint64_t address, uint64_t *offset)
{
	for (size_t i = 0; i < file->segments.count; i++) {
		const GElf_Phdr *segment = &file->segments.items[i];

		if (address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	}
	return false;
}

bool pd_elf_is_program_code(const struct pd_elf *file, uint64_t offset)
{
	bool is_program = file->header.e_type == ET_EXEC, is_code = false;
	GElf_Phdr segment;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		uint64_t lead = segment.p_offset % MIN_PAGE_BYTES;

		is_program |= segment.p_type == PT_INTERP;
		is_code |= segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
			   offset - (segment.p_offset - lead) < lead + segment.p_filesz;
	}
	return is_program && is_code;
}
