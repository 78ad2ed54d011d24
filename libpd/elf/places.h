/* The paths at which a binary or its debug file may lie, in the order to try them. Whoever opens
 * one must still check that it is the right file. */
#ifndef PD_ELF_PLACES_H
#define PD_ELF_PLACES_H

#include "elf/build_id.h"
#include "elf/search.h"

/* All zeroes is empty. */
struct pd_places {
	PD_VEC(char *) paths;
};

void pd_places_add(struct pd_places *places, const char *format, ...) PD_PRINTF(2);
/* The build-id trees, perf's ~/.debug and the store. */
void pd_places_by_id(struct pd_places *places, const struct pd_search *search,
		     const struct pd_build_id *id);
/* Copies and debug files of a path, under --symfs and the debug folders. */
void pd_places_by_path(struct pd_places *places, const struct pd_search *search, const char *path);
/* Where the name in the .gnu_debuglink of the binary at a path may lead. */
void pd_places_by_link(struct pd_places *places, const struct pd_search *search, const char *path,
		       const char *link);
void pd_places_release(struct pd_places *places);

#endif
