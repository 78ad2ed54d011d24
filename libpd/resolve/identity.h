/* Gives the resolver the build ids that a recording lists. For the kernel, its modules and the vDSO
 * it fills in those that are missing, but only if the recording was made on the running kernel. */
#ifndef PD_RESOLVE_IDENTITY_H
#define PD_RESOLVE_IDENTITY_H

#include "perfdata/recording.h"
#include "resolve/resolver.h"

/* Set the first three members, and zero the rest. */
struct pd_identity {
	struct pd_recording *recording;
	struct pd_resolver *resolver;
	struct pd_objects *objects;

	struct pd_strings listed; /* paths */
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
void pd_identity_release(struct pd_identity *identity);

#endif
