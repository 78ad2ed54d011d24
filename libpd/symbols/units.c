#include "symbols/units.h"

#include <dwarf.h>

enum {
	UNITS_BETWEEN_RELEASES = 16
};

/* From the units themselves, since clang writes no .debug_aranges. */
void pd_units_index(struct pd_units *units, const struct pd_dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	uint8_t type;

	*units = (struct pd_units){ 0 };
	while (!dwarf_get_units(dwarf->dwarf, unit, &unit, NULL, &type, &root, NULL)) {
		Dwarf_Addr base, low, high;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&root, at, &base, &low, &high)) > 0;)
			pd_spans_add(&units->spans, low, high, (uint32_t)units->roots.count);
		pd_vec_push(&units->roots, root);
		if (units->roots.count % UNITS_BETWEEN_RELEASES == 0)
			pd_dwarf_release_pages(dwarf);
	}
	pd_spans_sort(&units->spans);
}

void pd_units_release(struct pd_units *units)
{
	free(units->roots.items);
	free(units->spans.all.items);
	*units = (struct pd_units){ 0 };
}

void pd_add_source_path(struct pd_buf *path, Dwarf_Die *root, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute));

	/* libdw has put the unit's folder before some names, but not before all. */
	if (*file != '/' && folder && *folder && !pd_str_starts(pd_str(file), folder))
		pd_buf_printf(path, "%s/", folder);
	pd_buf_add_text(path, file);
}

int pd_units_line(const struct pd_units *units, uint64_t address, struct pd_buf *path)
{
	const struct pd_span *span = pd_spans_at(&units->spans, address);
	Dwarf_Die *root = span ? &units->roots.items[span->id] : NULL;
	Dwarf_Line *row = root ? dwarf_getsrc_die(root, address) : NULL;
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int line;

	if (!file || dwarf_lineno(row, &line) || line <= 0)
		return 0;
	pd_add_source_path(path, root, file);
	return line;
}
