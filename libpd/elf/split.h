/* Split DWARF: the program holds a skeleton of each unit, and a .dwo file or a .dwp package the
 * rest. */
#ifndef PD_ELF_SPLIT_H
#define PD_ELF_SPLIT_H

#include "elf/dwarf.h"

/* Zero it, then set the first five members. */
struct pd_split_files {
	const char *program_path; /* as recorded */
	const struct pd_elf *debug;
	const struct pd_dwarf *skeletons;
	const struct pd_search *search;
	struct pd_build_id build_id; /* of the program */

	struct split_source {
		struct pd_elf *file;
		struct pd_dwarf *dwarf;
	} package;
	PD_VEC(struct split_source) opened;
	bool warned;
};

/* Fill *root with the whole unit, which lives until the release. Warns, once, if a unit is not to
 * be found. The unit knows nothing of its skeleton's base address. */
bool pd_split_unit(struct pd_split_files *files, Dwarf_Die *skeleton, Dwarf_Die *root);

/* The id that a skeleton shares with its unit, under which the store keeps the .dwo file. */
struct pd_build_id pd_split_id(Dwarf_Die *skeleton);

/* It may be used again afterwards. */
void pd_split_files_release(struct pd_split_files *files);

#endif
