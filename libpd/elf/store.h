/* The store, $XDG_CACHE_HOME/pd: copies of the files that recordings need, by build id. It is
 * private to its user, and holds $PD_STORE_SIZE bytes at most. Several processes may use it at
 * once.
 *
 * An entry is named HEX for a binary, HEX.debug for a debug, dwz or .dwo file (whose HEX is its
 * unit's id), HEX.dwp for a package, and HEX.kallsyms for the symbols of a kernel or module. Beside
 * it, the symbolic link NAME.from says where it came from. */
#ifndef PD_ELF_STORE_H
#define PD_ELF_STORE_H

#include "elf/file.h"

/* Entries with this ending were worked out from others. They go first, and push no other kind out.
 */
#define PD_CACHE_ENDING ".cache"

enum {
	PD_STORE_MAX_FILES = 16384,
	PD_MAX_SOURCE_BYTES = 64 << 20
};

/* It belongs to one thread. */
struct pd_store {
	char *path;
	uint64_t limit; /* in bytes; may be lowered before pd_store_trim */

	struct timespec opened;
	uint64_t bytes_left, files_left; /* until the folder is looked at again */
};

/* Fails if the folder is not private, or $PD_STORE_SIZE is not a size. Without `create`, the code
 * is ENOENT if there is no store yet. Close it either way. */
int pd_store_open(struct pd_store *store, bool create, struct pd_error *err);
/* Likewise with `create`, for a store that starts as all zeroes and may be open already. */
int pd_store_open_once(struct pd_store *store, struct pd_error *err);
void pd_store_close(struct pd_store *store);

/* The path of an entry, for free(), which counts as a use; NULL if it is not there. */
char *pd_store_find(const char *name);

/* Whether the entry is there, and no smaller than this. It counts as a use. */
bool pd_store_has(const char *name, uint64_t size);

/* The name, for free(), under which a source file of a build is kept. */
char *pd_store_source_name(const struct pd_build_id *id, const char *path);

/* Add an entry, whole or not at all, in place of any of that name. The origin is a path, or a word
 * in brackets; "[debuginfod]" means that it can be fetched again. */
int pd_store_save(struct pd_store *store, const char *name, struct pd_str contents,
		  const char *origin, struct pd_error *err);
/* Likewise, and it fails if the file changes meanwhile. Returns 1, or 0 if the entry is there
 * already and is no smaller, as it would be if stripped. */
int pd_store_save_file(struct pd_store *store, const char *name, const struct pd_elf *file,
		       const char *origin, struct pd_error *err);

/* For an entry that the caller writes. After a successful begin, call one of the others, which
 * close the descriptor. */
struct pd_store_draft {
	char *path;
	int fd;
};

int pd_store_begin(struct pd_store *store, const char *name, uint64_t size,
		   struct pd_store_draft *draft, struct pd_error *err);
int pd_store_commit(const struct pd_store *store, struct pd_store_draft *draft, const char *name,
		    const char *origin, struct pd_error *err);
void pd_store_abandon(struct pd_store_draft *draft);

struct pd_store_entry {
	const char *name, *origin; /* the origin is empty if unknown */
	uint64_t size;
	struct timespec used;
	bool derived;
	bool replaceable; /* it is derived, or its origin still has it */
};

struct pd_store_list {
	PD_VEC(struct pd_store_entry) entries;
	struct pd_arena texts;
};

/* All entries, in the order in which they would be dropped: derived, replaceable and then the rest,
 * and within each kind those used longest ago. Originals used since the store was opened come last.
 */
struct pd_store_list pd_store_list(const struct pd_store *store);
void pd_store_list_release(struct pd_store_list *list);

void pd_store_remove(const struct pd_store *store, const char *name);
/* Drop entries until they are within the limits. */
void pd_store_trim(struct pd_store *store);

/* A size as $PD_STORE_SIZE gives it: bytes, or with K, M, G or T. */
bool pd_store_parse_size(const char *text, uint64_t *bytes);

#endif
