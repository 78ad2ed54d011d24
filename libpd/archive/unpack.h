/* Reads an archive of pd's or of perf's, which is not trusted: recordings go into one folder and
 * the rest into the store, and nothing that exists is replaced. */
#ifndef PD_ARCHIVE_UNPACK_H
#define PD_ARCHIVE_UNPACK_H

#include "archive/members.h"
#include "base/buf.h"
#include "elf/store.h"

enum {
	PD_MAX_EXPANSION = 2000, /* times, once past the next */
	PD_EXPANSION_ALLOWANCE = 256 << 20,
	PD_MAX_MEMBERS = 4 * PD_STORE_MAX_FILES
};

/* Set the first four members, and zero the rest. */
struct pd_unpacker {
	const char *name; /* of the archive, for messages */
	int folder;
	struct pd_store *store; /* open */
	pd_warn_fn warn;	/* hears of each member that is left out */

	struct pd_archive_counts counts;
	struct pd_buf recordings; /* their names, joined by commas; the caller releases it */

	struct archive *outermost;
	uint64_t packed_size; /* 0 for a pipe */
	uint64_t expanded, stored, members;
	char *made_folder;
};

/* What came before damage or a limit stays unpacked. */
int pd_unpack_archive(struct pd_unpacker *unpacker, int fd, struct pd_error *err);

#endif
