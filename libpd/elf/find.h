/* The one search for a file: a binary, a debug file, a dwz file or split DWARF. */
#ifndef PD_ELF_FIND_H
#define PD_ELF_FIND_H

#include "elf/file.h"
#include "elf/search.h"

enum {
	PD_RATING_GOOD = 2, /* no server is asked for a better file */
	PD_RATING_BEST = 3
};

/* What is known of the file. Any of it may be left out. */
struct pd_wanted {
	const char *path; /* where it once was */
	struct pd_build_id id;
	const char *link, *linked_from; /* its name in another file, and the path of that file */
	const char *served_as;		/* to debuginfod: "executable" or "debuginfo" */

	/* From 0 for the wrong file to PD_RATING_BEST, which ends the search. Without this, the
	 * first file with the id is taken. */
	int (*rate)(const struct pd_elf *file, const void *context);
	const void *context;
	int to_beat;
};

/* The best file, or NULL. The error is that of the file at its own path: ESTALE if that is another
 * build, else as from pd_elf_open. */
struct pd_elf *pd_find_file(const struct pd_search *search, const struct pd_wanted *wanted,
			    struct pd_error *err);

/* Paths to try, in order. All zeroes is empty. */
struct pd_places {
	PD_VEC(char *) paths;
};

void pd_places_add(struct pd_places *places, const char *format, ...) PD_PRINTF(2);
/* Add the build-id trees, perf's ~/.debug and the store. */
void pd_places_by_id(struct pd_places *places, const struct pd_search *search,
		     const struct pd_build_id *id);
/* Add the copies of kallsyms that pd-record keeps in the store, and perf record in its cache. */
void pd_places_of_kallsyms(struct pd_places *places, const struct pd_search *search,
			   const struct pd_build_id *id);
void pd_places_release(struct pd_places *places);

#endif
