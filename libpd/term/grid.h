/* A table of text: aligned for people, or tab-separated under one header line for scripts. Declare
 * the columns, then add the cells row by row. Titles and cells are copied and made printable. */
#ifndef PD_TERM_GRID_H
#define PD_TERM_GRID_H

#include "base/buf.h"
#include "text/weight.h"

enum pd_align {
	PD_LEFT,
	PD_RIGHT
};

struct pd_grid_column {
	enum pd_align align;
	size_t width;
	char *group; /* the title of the group that starts here, or NULL */
	size_t group_columns;
};

/* All zeroes is an empty aligned table. */
struct pd_grid {
	bool tsv, has_begun;

	PD_VEC(struct pd_grid_column) columns;
	PD_VEC(size_t) cell_ends;
	struct pd_buf text;
};

void pd_grid_column(struct pd_grid *grid, const char *title, enum pd_align align);
/* Put a title over the columns declared last. Tab-separated output leaves it out. */
void pd_grid_group(struct pd_grid *grid, struct pd_str title, size_t columns);

void pd_grid_text(struct pd_grid *grid, struct pd_str text);
void pd_grid_count(struct pd_grid *grid, uint64_t count);
/* As pd_add_amount has it, or exact for scripts. */
void pd_grid_weight(struct pd_grid *grid, pd_weight weight, const char *unit);
/* "12.34%", or "12.34" for scripts. */
void pd_grid_percent(struct pd_grid *grid, double percent);

/* Append the titles and the rows, each line with its newline. A long table may be written in
 * parts: a later call appends only the rows that were added since. */
void pd_grid_format(struct pd_grid *grid, struct pd_buf *out);

void pd_grid_release(struct pd_grid *grid);

#endif
