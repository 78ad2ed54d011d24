/* Writes a recording and all that names it as a tar file, compressed with zstd. */
#ifndef PD_ARCHIVE_PACK_H
#define PD_ARCHIVE_PACK_H

#include "archive/members.h"
#include "archive/needs.h"

/* Set the first four members, and zero the rest. The search's warn hears of what is not found. */
struct pd_packer {
	const char *path; /* of the recording's file or folder */
	const char *name; /* that it gets in the archive */
	const struct pd_needs *needs;
	bool with_sources;

	struct pd_archive_counts counts;

	struct archive *archive;
	struct pd_strings entries;
	const struct pd_object *object; /* that is being packed */
	struct pd_error failure;	/* the first; empty if none */
};

int pd_pack(struct pd_packer *packer, int fd, struct pd_error *err);

#endif
