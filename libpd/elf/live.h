/* Objects of running processes. While recording, a file is taken hold of as soon as it is mapped,
 * and if it is sampled and its path does not lead to it, it is saved in the store. */
#ifndef PD_ELF_LIVE_H
#define PD_ELF_LIVE_H

#include "elf/object.h"

struct pd_live_mapping {
	pid_t pid;
	uint64_t start, end;
	struct pd_str path;	     /* as the kernel gave it, with any " (deleted)" */
	struct pd_build_id build_id; /* unknown if the kernel gave none */
	uint64_t inode;		     /* 0 if the kernel gave none */
};

/* pd_objects_get for an executable mapping of a file, or of "[vdso]". It reaches the file through
 * /proc if need be, and reads the build id where the kernel gave none, so take the path and the id
 * from the result. Call it as soon as the record leaves the ring, before the process can exit.
 * Calling it again for the same mapping is cheap. */
struct pd_object *pd_objects_get_live(struct pd_objects *objects,
				      const struct pd_live_mapping *mapping);

/* Call for the object of each frame before the sample is written, unless object->sampled is
 * already set. Returns 0, or -1 if the file should have been saved and could not be. */
int pd_object_keep(struct pd_object *object, struct pd_error *err);

/* Save the sampled files that have been deleted or replaced since. Call it before writing a
 * batch of samples, and at the end. Each failure is told once. */
void pd_objects_keep(struct pd_objects *objects, pd_warn_fn warn);

#endif
