/* One ELF file, mapped into memory. It holds no descriptor. Like a libelf handle it belongs to one
 * thread at a time. */
#ifndef PD_ELF_FILE_H
#define PD_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "base/mapped.h"
#include "elf/build_id.h"

/* Read only, outside libpd/elf. */
struct pd_elf {
	char *path; /* where it was found */
	Elf *elf;
	GElf_Ehdr header;
	struct pd_build_id build_id;
	const char *image; /* all of its bytes */
	size_t size;
	PD_VEC(GElf_Phdr) segments; /* the PT_LOAD ones */
	bool has_code;		    /* false for a separate debug file */
	bool has_symtab;
	bool has_dwarf;

	struct stat status;    /* of the file; all zeroes if there was none */
	struct pd_mapped *map; /* NULL if the image is from the heap */
	bool borrowed;
	const char *marker; /* bytes of the image that another build would change */
	struct pd_build_id marker_was;
};

/* The error's code is ENOEXEC for what is not ELF, or not even a regular file. A file
 * that is compressed whole with xz, zstd or gzip, as kernel modules are, is unpacked. */
struct pd_elf *pd_elf_open(const char *path, struct pd_error *err);
/* Likewise for an open regular file. The caller still closes the descriptor. */
struct pd_elf *pd_elf_from_fd(int fd, const char *path, struct pd_error *err);
/* The file in some bytes from pd_alloc, which it takes over; NULL if they are not ELF. */
struct pd_elf *pd_elf_from_memory(void *image, size_t size, const char *path);
/* This process's own vDSO, or NULL. */
struct pd_elf *pd_elf_vdso(void);
/* A second handle on the same bytes, for another thread. The first must outlive it. */
struct pd_elf *pd_elf_borrow(const struct pd_elf *file);
void pd_elf_close(struct pd_elf *file);

/* False once the file has been cut short, or overwritten in place as by cp. What was read from it
 * since the last true answer is then not to be trusted. It is cheap. */
bool pd_elf_intact(const struct pd_elf *file);

/* False for the system's files, which package managers rename into place. */
bool pd_elf_may_be_rewritten(const struct pd_elf *file);
/* Copy a small file that may be rewritten into memory, where that cannot harm it. */
void pd_elf_pin(struct pd_elf *file);

/* Keep what has been read of it from counting as this process's memory. */
void pd_elf_release_pages(const struct pd_elf *file);

/* Whether two looks at a path saw the same file with the same contents. */
bool pd_is_same_version(const struct stat *a, const struct stat *b);

/* Its build id, or else one of pd's making: a digest of Go's own id or of the file's bytes. */
struct pd_build_id pd_elf_id(const struct pd_elf *file);
/* Whether the id is the file's build id or its digest. */
bool pd_elf_is(const struct pd_elf *file, const struct pd_build_id *id);

/* A null ptr if they are not all in the file. */
struct pd_str pd_elf_bytes(const struct pd_elf *file, uint64_t offset, uint64_t size);

/* The first section with this name that has contents, or NULL. Fills *header. */
Elf_Scn *pd_elf_section(const struct pd_elf *file, const char *name, GElf_Shdr *header);
/* Its bytes as they are in the file; a null ptr if there is none. */
struct pd_str pd_elf_section_bytes(const struct pd_elf *file, const char *name);

/* How many symbols of any type define this name, in .symtab or else .dynsym. Sets *address to that
 * of the first. */
size_t pd_elf_symbol(const struct pd_elf *file, struct pd_str name, uint64_t *address);

/* Between an offset in the file and the address that its symbols and DWARF use. False outside
 * every segment. The file must have its code: see pd_object_address. */
bool pd_elf_address(const struct pd_elf *file, uint64_t offset, uint64_t *address);
bool pd_elf_offset(const struct pd_elf *file, uint64_t address, uint64_t *offset);

/* Whether the file is a program, not a library, and the page at an offset is part of its code. */
bool pd_elf_is_program_code(const struct pd_elf *file, uint64_t offset);

#endif
