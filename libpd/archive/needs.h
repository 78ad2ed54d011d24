/* What a recording needs in order to be named, gathered from the lines of its samples. */
#ifndef PD_ARCHIVE_NEEDS_H
#define PD_ARCHIVE_NEEDS_H

#include "base/table.h"
#include "elf/object.h"
#include "perfdata/reader.h"
#include "text/sample.h"

struct pd_needed_object {
	struct pd_object *object;
	struct pd_map offsets; /* that were sampled, as keys */
};

/* A perf map or a jitdump, for frames that the recorder could not name. */
struct pd_needed_jit_file {
	char *kept_as, *path; /* where it may be: in the store, else at the path */
	uid_t uid;
	uint64_t started; /* as the started= field gives it, or 0 */
};

/* Zero it, then set the first member. */
struct pd_needs {
	const struct pd_search *search;

	PD_VEC(struct pd_needed_object) objects;     /* files, the kernel and modules */
	struct pd_strings jit_entries;		     /* their names in the archive */
	PD_VEC(struct pd_needed_jit_file) jit_files; /* by the id of the entry */
	/* What stands for started= in the recording's lines once it is unpacked; 0 if none needs
	 * it. */
	uint64_t jit_key;
	bool has_stack_copies;
	/* An entry of the store that says which builds a perf.data's files were proved to be. */
	uint64_t proofs_key; /* 0 for a stream */
	struct pd_buf proofs;

	struct pd_objects *set;
	struct pd_digests stacks;
};

/* The sample is of a stream, raw or named. */
void pd_needs_add_sample(struct pd_needs *needs, const struct pd_sample *sample);
/* Whether the line of a stream must get "started=" and the jit_key in the archive. */
bool pd_sample_needs_jit_key(const struct pd_sample *sample);
/* Read an open perf.data to its end. A damaged one adds all that it can before the -1. */
int pd_needs_add_recording(struct pd_needs *needs, struct pd_perfdata *reader,
			   struct pd_error *err);
void pd_needs_release(struct pd_needs *needs);

#endif
