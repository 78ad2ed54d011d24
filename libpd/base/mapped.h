/* Input files mapped into memory. Another process may cut such a file short. The lost pages then
 * read as zeroes instead of raising SIGBUS, and the mapping says that it is no longer whole. */
#ifndef PD_BASE_MAPPED_H
#define PD_BASE_MAPPED_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

struct pd_mapped {
	char *_Atomic start; /* NULL while this entry is unused */
	size_t size;
	bool copied; /* by pd_mapped_copy */

	atomic_bool cut;
	struct pd_mapped *owner; /* whose `cut` a lost page sets */
	size_t last_at;		 /* of the last byte that is not zero */
	char last;
	struct pd_mapped *next;
};

/* A private, writable mapping of a file's first bytes. The name is for the message. */
struct pd_mapped *pd_map_file(int fd, size_t size, const char *name, struct pd_error *err);
/* Zeroed memory, over which the caller may map parts of the owner's file. The owner may be NULL. */
struct pd_mapped *pd_map_zeroes(size_t size, struct pd_mapped *owner, const char *name,
				struct pd_error *err);
void pd_unmap(struct pd_mapped *map);

/* False once the file has been cut. Ask after reading and before using what was read. Costs no
 * system call. */
bool pd_mapped_is_whole(const struct pd_mapped *map);

/* Replace a small mapping with a copy at the same address, which no change to the file can reach.
 * Does nothing past 32 MiB of copies in all. */
void pd_mapped_copy(struct pd_mapped *map);

#endif
