/* What the files of libpd/elf share about a set of objects. */
#ifndef PD_ELF_SET_H
#define PD_ELF_SET_H

#include "base/table.h"
#include "elf/object.h"

#define PD_DELETED " (deleted)"

enum {
	PD_MAX_HELD = 4096,
	PD_MAX_ROOTS = 16
};

struct pd_objects {
	const struct pd_search *search;
	struct pd_strings keys; /* the build id, then the path */
	PD_VEC(struct pd_object *) all;

	/* The rest is for recording. */
	struct pd_map by_file; /* for mappings that came without a build id */
	/* Rings: the latest objects whose file was taken hold of, and the latest processes that
	 * were seen under another root. */
	PD_VEC(struct pd_object *) held;
	pid_t foreign_pids[PD_MAX_ROOTS];
	size_t held_count, foreign_count;
	struct pd_build_id vdso_id;
};

/* The richest file for an object's binary, if it is richer than that; else NULL. */
struct pd_elf *pd_find_debug_file(const struct pd_object *object, const struct pd_search *search);

#endif
