/* Saves all that names an object in the store, so that a recording outlives its programs. */
#ifndef PD_ELF_KEEP_H
#define PD_ELF_KEEP_H

#include "base/buf.h"
#include "elf/object.h"

/* Takes a file, with its name in the store. Returns whether it was new to the caller. */
typedef bool (*pd_file_fn)(void *context, const char *name, const struct pd_elf *file);

/* Give each file that the object's names come from: its binary, debug file, dwz file and split
 * DWARF. The last are looked for only if one of the first two was new. */
void pd_object_files(struct pd_object *object, pd_file_fn take, void *context);

/* Append the contents of HEX.kallsyms for a "[kernel]" or "[module:NAME]" object. False unless that
 * build is running here and this user may see its addresses. */
bool pd_object_kallsyms(const struct pd_object *object, struct pd_buf *out);

/* The rest is for recording. A thread saves the files, so that samples need not wait. */

/* Call for the object of each frame before the sample is written, unless object->sampled is
 * already set. */
void pd_object_keep(struct pd_object *object);

/* Call before writing a batch of samples. It waits for the files that a reader could find only in
 * the store, or with `all` for every file. Each that could not be kept is told once. */
void pd_objects_keep(struct pd_objects *objects, bool all, pd_warn_fn warn);

#endif
