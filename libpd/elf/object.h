/* The objects that a profile names, each a path and a build id, and the files that hold their code
 * and symbols. Files are looked for on first use, once, and never used if their build id differs.
 * The set belongs to one thread; different objects may be used on different threads. */
#ifndef PD_ELF_OBJECT_H
#define PD_ELF_OBJECT_H

#include "elf/file.h"
#include "elf/search.h"

/* It lives as long as its set. Read only, outside libpd/elf. */
struct pd_object {
	const char *path; /* unescaped; "[vdso]" for that */
	struct pd_build_id build_id;
	uint32_t index;		  /* from 0 in the order first seen, for pd_vec_at */
	struct pd_error *absence; /* why pd_object_binary found nothing, as from pd_find_file */

	const struct pd_search *search;
	struct pd_elf *binary, *debug, *mini_debug;
	bool sought_binary, sought_debug, sought_mini_debug;
	bool trusted; /* the user gave its path, so it needs no id; may be set before first use */
	struct pd_objects *set;
	bool sampled;
	pid_t pid;     /* a live process that maps it, or 0 */
	unsigned idle; /* see pd_objects_close_idle */
};

struct pd_objects;

/* The options must outlive the set. */
struct pd_objects *pd_objects_new(const struct pd_search *search);
void pd_objects_free(struct pd_objects *objects);

/* The one object with this path and id (NULL if unknown). Touches no file. With an id, the
 * kernel's " (deleted)" is dropped from the path.
 *
 * A path in brackets is looked for by its id alone, so "[kernel]" and "[module:NAME]" find a
 * vmlinux or a module in the build-id trees. "[vdso]" also tries this machine's own. */
struct pd_object *pd_objects_get(struct pd_objects *objects, struct pd_str path,
				 const struct pd_build_id *id);

/* The NAME of "[module:NAME]"; empty for any other object. */
struct pd_str pd_object_module(const struct pd_object *object);

static inline bool pd_object_is_kernel(const struct pd_object *object)
{
	return !strcmp(object->path, "[kernel]") || pd_object_module(object).len;
}

/* The file with the code, the dynamic symbols and .eh_frame; or NULL, with object->absence set.
 * Nothing proves a file for an object without an id, so that is taken only from a folder that the
 * user gave, or with --force. The absence's code is then ENOKEY. */
struct pd_elf *pd_object_binary(struct pd_object *object);

/* The richest matching file: one with DWARF, else one with a symbol table. It may be the binary
 * itself, and may be found though the binary is not. NULL if all are stripped. */
struct pd_elf *pd_object_debug(struct pd_object *object);

/* The binary's MiniDebugInfo, whose symbol table adds to the dynamic one; or NULL. */
struct pd_elf *pd_object_mini_debug(struct pd_object *object);

/* The address, as symbols and DWARF have it, of a frame's file offset. With only a debug file the
 * layout is worked out from that, and where it is in doubt the answer is false. */
bool pd_object_address(struct pd_object *object, uint64_t offset, uint64_t *address);

#endif
