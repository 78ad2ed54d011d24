/* libdw would open whatever path a skeleton names, even a FIFO, would look nowhere else, and reads
 * packages only from version 0.191. So each unit is given to it as a file of its own, made of the
 * unit's parts and the skeleton's tables. */
#include "elf/split.h"

#include <dwarf.h>
#include <endian.h>
#include <stdio.h>

#include "base/load.h"
#include "elf/find.h"

enum part {
	INFO,
	ABBREV,
	STR_OFFSETS,
	RNGLISTS,
	STR,
	ADDR,
	RANGES,
	PARTS
};

/* By their names in a file that is not split. */
static const char *const part_names[PARTS] = {
	".debug_info", ".debug_abbrev", ".debug_str_offsets", ".debug_rnglists",
	".debug_str",  ".debug_addr",	".debug_ranges",
};

/* The head of .debug_cu_index. After it come each slot's unit id, each slot's row, the kind of
 * each column, then rows of offsets and rows of sizes. */
struct package_index {
	uint32_t version, columns, rows, slots;
};

static uint32_t word_at(struct pd_str bytes, uint64_t offset)
{
	return offset <= bytes.len && bytes.len - offset >= 4
		       ? pd_load_u32(bytes.ptr + offset, false)
		       : 0;
}

/* Counted from 1; 0 if the unit is not in the package. */
static uint32_t package_row(struct pd_str index, const struct package_index *head, uint64_t id)
{
	uint64_t mask = head->slots - 1, slot = id & mask;

	for (uint32_t tried = 0; tried < head->slots; tried++) {
		uint32_t row = word_at(index, sizeof(*head) + head->slots * 8ULL + slot * 4);

		if (!row || !memcmp(index.ptr + sizeof(*head) + slot * 8, &id, sizeof(id)))
			return row;
		slot = (slot + ((id >> 32 & mask) | 1)) & mask;
	}
	return 0;
}

static enum part part_of_column(uint32_t kind, uint32_t version)
{
	switch (kind) {
	case 1:
		return INFO;
	case 3:
		return ABBREV;
	case 6:
		return STR_OFFSETS;
	default:
		return kind == 8 && version == 5 ? RNGLISTS : PARTS;
	}
}

static bool narrow_to_unit(struct pd_dwarf_section *sections, struct pd_str index, uint64_t id)
{
	struct package_index head = { word_at(index, 0), word_at(index, 4), word_at(index, 8),
				      word_at(index, 12) };
	uint64_t kinds = sizeof(head) + head.slots * 12ULL, row_size = head.columns * 4ULL;
	uint32_t row = head.columns <= 16 ? package_row(index, &head, id) : 0;

	for (uint64_t column = 0; row && column < head.columns; column++) {
		uint64_t cell = kinds + column * 4;
		enum part part = part_of_column(word_at(index, cell), head.version);
		uint64_t offset = word_at(index, cell + row * row_size);
		uint64_t size = word_at(index, cell + ((uint64_t)head.rows + row) * row_size);

		if (part == PARTS || !sections[part].bytes.ptr)
			continue;
		if (offset + size > sections[part].bytes.len)
			return false;
		sections[part].bytes = (struct pd_str){ sections[part].bytes.ptr + offset, size };
	}
	return row;
}

static Dwarf_Attribute *either(Dwarf_Die *die, unsigned int name, unsigned int gnu_name,
			       Dwarf_Attribute *attribute)
{
	return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

/* Where a unit's share of .debug_addr or .debug_ranges starts. */
static Dwarf_Word base_of(Dwarf_Die *skeleton, enum part part)
{
	Dwarf_Attribute attribute;
	Dwarf_Word base = 0;

	dwarf_formudata(part == ADDR
				? either(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base, &attribute)
				: dwarf_attr(skeleton, DW_AT_GNU_ranges_base, &attribute),
			&base);
	return base;
}

/* The share gets copied, so it ends where that of the next unit starts. */
static struct pd_str share_of(const struct pd_dwarf *skeletons, Dwarf_Die *skeleton, enum part part)
{
	struct pd_str table = pd_dwarf_section(skeletons, part_names[part]);
	Dwarf_Word start = base_of(skeleton, part), end = 0;
	Dwarf_CU *unit;
	Dwarf_Die next;

	if (start >= table.len)
		return (struct pd_str){ 0 };
	if (!dwarf_get_units(skeletons->dwarf, skeleton->cu, &unit, NULL, NULL, &next, NULL))
		end = base_of(&next, part);
	return pd_str_between(table.ptr + start,
			      table.ptr + (end > start ? PD_MIN(end, table.len) : table.len));
}

static uint64_t id_of(Dwarf_CU *unit)
{
	uint64_t id = 0;

	dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

struct pd_build_id pd_split_id(Dwarf_Die *skeleton)
{
	uint64_t id = htobe64(id_of(skeleton->cu));

	return pd_build_id_from(&id, sizeof(id));
}

static bool take_unit(struct pd_split_files *files, const struct pd_elf *file,
		      const struct pd_dwarf *source, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	struct pd_str index = pd_dwarf_section(source, ".debug_cu_index");
	struct pd_dwarf_section sections[PARTS] = { 0 };
	uint64_t id = id_of(skeleton->cu);
	Dwarf_CU *unit = NULL;
	struct pd_dwarf *dwarf;

	for (enum part part = INFO; part < PARTS; part++) {
		char name[sizeof(sections->name)];

		snprintf(name, sizeof(name), "%s.dwo", part_names[part]);
		snprintf(sections[part].name, sizeof(name), "%s", part_names[part]);
		sections[part].bytes = part < ADDR ? pd_dwarf_section(source, name)
						   : share_of(files->skeletons, skeleton, part);
	}
	if (index.len && !narrow_to_unit(sections, index, id))
		return false;
	dwarf = pd_dwarf_of_sections(file, sections, PARTS);
	while (dwarf && !dwarf_get_units(dwarf->dwarf, unit, &unit, NULL, NULL, root, NULL)) {
		if (id_of(unit) == id) {
			pd_vec_push(&files->opened, (struct split_source){ .dwarf = dwarf });
			return true;
		}
	}
	pd_dwarf_close(dwarf);
	return false;
}

static void close_source(struct split_source *source)
{
	pd_dwarf_close(source->dwarf);
	pd_elf_close(source->file);
}

struct unit_search {
	struct pd_split_files *files;
	Dwarf_Die *skeleton, *root;
	struct split_source *source;
};

static int rate_file(const struct pd_elf *file, const void *context)
{
	const struct unit_search *unit = context;
	/* The program's own id also leads to its other files, whose DWARF is slow to open. */
	struct pd_dwarf *dwarf =
		file->has_dwarf ? NULL : pd_dwarf_open(file, PD_DWARF_UNITS, unit->files->search);

	if (dwarf && take_unit(unit->files, file, dwarf, unit->skeleton, unit->root)) {
		unit->source->dwarf = dwarf;
		return PD_RATING_BEST;
	}
	pd_dwarf_close(dwarf);
	return 0;
}

/* Looks for a file that has the unit: at a path, or by a name beside the debug file. */
static bool find_unit(struct pd_split_files *files, const char *path, struct pd_build_id id,
		      const char *link, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	struct split_source source = { 0 };
	struct pd_wanted wanted = { path,
				    id,
				    .link = link,
				    .linked_from = files->debug->path,
				    .rate = rate_file,
				    .context = &(struct unit_search){ files, skeleton, root,
								      &source } };
	struct pd_error ignored;

	source.file = pd_find_file(files->search, &wanted, &ignored);
	if (source.file && !files->package.file &&
	    pd_dwarf_section(source.dwarf, ".debug_cu_index").len)
		files->package = source;
	else if (source.file)
		pd_vec_push(&files->opened, source);
	return source.file;
}

bool pd_split_unit(struct pd_split_files *files, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(either(skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));
	const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	char *package = pd_format("%s.dwp", files->program_path);
	char *beside = pd_format("%s.dwp", pd_str_basename(pd_str(files->debug->path)).ptr);
	char *path = name && *name != '/' && folder ? pd_format("%s/%s", folder, name) : NULL;
	bool found = files->package.file
			     ? take_unit(files, files->package.file, files->package.dwarf, skeleton,
					 root)
			     : find_unit(files, package, files->build_id, beside, skeleton, root) ||
				       find_unit(files, NULL, (struct pd_build_id){ 0 }, package,
						 skeleton, root);

	found = found || (name && find_unit(files, path ? path : name, pd_split_id(skeleton), name,
					    skeleton, root));
	if (!found && name && !files->warned) {
		pd_search_warn(
			files->search,
			"%s: its split debug file %s is missing or from another build, so inlined "
			"frames are missing; give its folder, or that of the .dwp, with --debug-dir",
			files->program_path, name);
		files->warned = true;
	}
	free(package);
	free(beside);
	free(path);
	return found;
}

void pd_split_files_release(struct pd_split_files *files)
{
	for (size_t i = 0; i < files->opened.count; i++)
		close_source(&files->opened.items[i]);
	free(files->opened.items);
	close_source(&files->package);
	files->opened = (__typeof__(files->opened)){ 0 };
	files->package = (struct split_source){ 0 };
}
