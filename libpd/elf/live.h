/* Which file a mapping is of. A build id proves it. Where the record has none, the inode, its
 * generation and the file's time of change do, and the object gets the file's id or its digest. */
#ifndef PD_ELF_LIVE_H
#define PD_ELF_LIVE_H

#include "elf/keep.h"
#include "perf/record.h"

/* pd_objects_get for an executable mapping of a file, or of "[vdso]", in a running process. It
 * reaches the file through /proc if need be and takes hold of it, so call it as soon as the record
 * leaves the ring. Take the path and the id from the result. Calling it again for the same mapping
 * is cheap. The time is the record's, in CLOCK_MONOTONIC, or 0 for a made-up one. */
struct pd_object *pd_objects_get_live(struct pd_objects *objects,
				      const struct pd_perf_mmap *mapping, uint64_t time);

typedef void (*pd_object_fn)(void *context, const struct pd_object *object);

/* Call every few seconds, having set `idle` to 0 in each object that a running process maps. The
 * files of the others are closed a few calls later, just after `closing` is told. */
void pd_objects_close_idle(struct pd_objects *objects, pd_object_fn closing, void *context);

/* Whether the file at a path has the mapping's inode and generation. Fills *status. */
bool pd_mapping_has_inode(const struct pd_perf_mmap *mapping, const char *path,
			  struct stat *status);

#endif
