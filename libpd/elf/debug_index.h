/* The ELF files in the --debug-dir folders and below them, by build id, whatever their names. The
 * folders are read at the first look-up. Any thread may ask. */
#ifndef PD_ELF_DEBUG_INDEX_H
#define PD_ELF_DEBUG_INDEX_H

#include "elf/find.h"

struct pd_debug_index *pd_debug_index_new(void);

/* Add the files with an id. For one of pd's digests, those are all that have no build id. */
void pd_debug_index_find(const struct pd_search *search, const struct pd_build_id *id,
			 struct pd_places *places);

#endif
