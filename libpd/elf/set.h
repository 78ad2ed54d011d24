/* What the files of libpd/elf share about a set of objects. */
#ifndef PD_ELF_SET_H
#define PD_ELF_SET_H

#include <pthread.h>

#include "base/table.h"
#include "elf/object.h"
#include "elf/store.h"

#define PD_DELETED " (deleted)"

enum {
	PD_MAX_HELD = 4096,
	PD_MAX_ROOTS = 16
};

/* The thread that saves sampled files. The lock guards the jobs, `started` and `running`. */
struct pd_keeper {
	pthread_mutex_t lock;
	pthread_cond_t progress;
	PD_VEC(struct pd_keep_job *) jobs;
	size_t started, reported;
	pthread_t thread;
	bool running, joinable, told_of_store;
	struct pd_store store;
};

struct pd_objects {
	const struct pd_search *search;
	struct pd_strings keys; /* the build id, then the path */
	PD_VEC(struct pd_object *) all;

	/* The rest is for recording. */
	struct pd_strings inodes; /* of mappings that came without a build id, with their paths */
	PD_VEC(struct pd_file_version *) versions; /* by the id of the inode: the newest */
	struct pd_arena arena;
	/* Rings: the latest objects whose file was taken hold of, and the latest processes that
	 * were seen under another root. */
	PD_VEC(struct pd_object *) held;
	pid_t foreign_pids[PD_MAX_ROOTS];
	size_t held_count, foreign_count;
	struct pd_build_id vdso_id;
	struct pd_keeper keeper;
};

/* Its files are looked for again on the next use. */
void pd_object_close(struct pd_object *object);

#endif
