/* Gives the resolver the build ids that a recording lists, and fills in those that it lacks where
 * this machine provably has the file or the kernel that ran. */
#ifndef PD_RESOLVE_IDENTITY_H
#define PD_RESOLVE_IDENTITY_H

#include "perfdata/data_file.h"
#include "resolve/resolver.h"
#include "resolve/wall_clock.h"

/* Set the first three members, and zero the rest. */
struct pd_identity {
	struct pd_recording *recording;
	struct pd_resolver *resolver;
	struct pd_data_file *source; /* the recording's, if it can be read again; else NULL */

	struct pd_strings listed;	    /* paths */
	PD_VEC(struct pd_listing) listings; /* by those */
	struct pd_wall_clock clock;
	bool has_names; /* of its host, release and architecture */
	bool is_foreign, may_be_this_boot;
	struct pd_strings file_keys; /* an inode, its generation and a path */
	PD_VEC(struct pd_mapped_file) files;
	enum {
		KERNEL_UNDECIDED,
		KERNEL_RUNNING,
		KERNEL_OTHER
	} kernel;
	struct pd_buf modules; /* /proc/modules, once it is needed */
};

/* Call once the features are known, before the first of the kernel's records. */
void pd_identity_begin(struct pd_identity *identity);
void pd_identity_add_record(struct pd_identity *identity, const struct pd_perf_record *build_id);
/* Call for each MMAP or MMAP2 in kernel mode, before the resolver gets it. */
void pd_identity_preview(struct pd_identity *identity, const struct pd_perf_record *mapping);
/* As the resolver's `identify`. */
void pd_identity_of_file(struct pd_identity *identity, const struct pd_perf_mmap *mmap,
			 uint64_t time, struct pd_build_id *id);

/* What this machine has proved, as text that another can read before pd_identity_begin. Each line
 * has an id, the time from which it holds, an inode, its generation and a path. */
void pd_identity_write_proofs(const struct pd_identity *identity, struct pd_buf *out);
void pd_identity_read_proofs(struct pd_identity *identity, struct pd_str text);

void pd_identity_release(struct pd_identity *identity);

#endif
