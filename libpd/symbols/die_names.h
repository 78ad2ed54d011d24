/* The qualified name of a function in the debug information. */
#ifndef PD_SYMBOLS_DIE_NAMES_H
#define PD_SYMBOLS_DIE_NAMES_H

#include <elfutils/libdw.h>

#include "base/table.h"
#include "symbols/names/demangle.h"

/* Zero it, then set the form. */
struct pd_die_names {
	enum pd_name_form form;

	struct pd_map known;	/* names, by where their entry is in memory */
	struct pd_map children; /* of the entries that a search for a parent went through */
	struct pd_arena arena;
	struct pd_buf scratch;
};

/* For a subprogram or an inlined call. It lives until the release, and is empty if there is none.
 */
const char *pd_die_name(struct pd_die_names *names, Dwarf_Die *function);

void pd_die_names_release(struct pd_die_names *names);

#endif
