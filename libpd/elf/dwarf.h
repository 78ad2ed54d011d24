/* A libdw handle that sees only the debug sections asked for, since inflating the others would
 * take most of a run. zlib and zstd sections are both read. */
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
	const char *name;
	struct pd_str bytes; /* borrowed; a section with none is left out */
};

struct pd_dwarf {
	Dwarf *dwarf;
	/* The file shares its DIEs or strings through dwz, and that file was not found: some names
	 * will be missing. This is its path, or NULL. */
	const char *missing_alternate;

	struct pd_dwarf *alternate;
	struct pd_elf *alternate_file;
	Elf *view;
	struct pd_buf names;
	PD_VEC(struct pd_dwarf_section) sections;
	struct pd_arena arena;
	PD_VEC(struct pd_str) inflated;
};

/* NULL if libdw finds none of those parts, or they are damaged. dwz's alternate file is found
 * and attached. The file must outlive the result. It works on a .dwo or .dwp file too. It does not
 * touch file->elf, so it may run on a thread of its own. */
struct pd_dwarf *pd_dwarf_open(const struct pd_elf *file, unsigned parts,
			       const struct pd_search *search);
/* The bytes, inflated, of a section that was asked for; a null ptr if there is none. */
struct pd_str pd_dwarf_section(const struct pd_dwarf *dwarf, const char *name);

/* A handle on these sections alone, with the class, byte order and machine of a file; or NULL. */
struct pd_dwarf *pd_dwarf_of_sections(const struct pd_elf *like,
				      const struct pd_dwarf_section *sections, size_t count);
void pd_dwarf_close(struct pd_dwarf *dwarf);

#endif
