/* A libdw handle on only the debug sections asked for, since inflating the others would take most
 * of a run. libdw gets them as an ELF image in memory. zlib and zstd sections are both read. */
#ifndef PD_ELF_DWARF_H
#define PD_ELF_DWARF_H

#include <elfutils/libdw.h>

#include "base/buf.h"
#include "elf/file.h"
#include "elf/search.h"

enum {
	PD_DWARF_UNITS = 1,  /* DIEs, with their strings, addresses and ranges */
	PD_DWARF_LINES = 2,  /* line tables; libdw needs the units with them */
	PD_DWARF_FRAMES = 4, /* .debug_frame */
};

struct pd_dwarf_section {
	char name[24];
	struct pd_str bytes; /* borrowed; a section with none is left out */

	uint64_t size, offset; /* once inflated; in the image */
	uint32_t compression;  /* ELFCOMPRESS_*, or 0 */
	bool stored;	       /* it is mapped from a file: its own, or one in the store */
};

struct pd_dwarf {
	Dwarf *dwarf;
	/* The path of a dwz file that was not found, so that some names are missing; or NULL. */
	const char *missing_alternate;

	struct pd_dwarf *alternate;
	struct pd_elf *alternate_file;
	struct pd_mapped *image;
	Elf *elf;
	PD_VEC(struct pd_dwarf_section) sections;
};

/* NULL if libdw finds none of those parts, or they are damaged. dwz's alternate file is found
 * and attached. The file must outlive the result. It works on a .dwo or .dwp file too. It does not
 * touch file->elf, so it may run on a thread of its own. */
struct pd_dwarf *pd_dwarf_open(const struct pd_elf *file, unsigned parts,
			       const struct pd_search *search);
/* The dwz file that the contents of a file's .gnu_debugaltlink name; or NULL. */
struct pd_elf *pd_find_alternate(const struct pd_elf *file, struct pd_str link,
				 const struct pd_search *search);
/* The bytes, inflated, of a section that was asked for; a null ptr if there is none. */
struct pd_str pd_dwarf_section(const struct pd_dwarf *dwarf, const char *name);

/* A handle on these sections alone, with the class, byte order and machine of a file; or NULL.
 * Large sections that lie in that file are not copied. */
struct pd_dwarf *pd_dwarf_of_sections(const struct pd_elf *file,
				      const struct pd_dwarf_section *sections, size_t count);
/* Keep what has been read of large, mapped sections from counting as this process's memory. */
void pd_dwarf_release_pages(const struct pd_dwarf *dwarf);
void pd_dwarf_close(struct pd_dwarf *dwarf);

#endif
