/* Source files, each read once. */
#ifndef ANNOTATE_SOURCE_H
#define ANNOTATE_SOURCE_H

#include "base/buf.h"
#include "base/table.h"
#include "elf/file.h"

struct source_file {
	struct pd_buf text;
	PD_VEC(struct pd_str) lines;
	bool found;
};

/* Set the first three members, and leave the rest zero. */
struct sources {
	const char *symfs;
	bool force; /* take files that are newer than their binary */
	PD_VEC(const char *) folders;
	bool no_cache;

	struct pd_strings paths;
	PD_VEC(struct source_file) files;
};

/* The file with the path that a binary's debug information gives, valid until the next call. One
 * that is newer than that binary, which may be NULL, is not found, with a warning. */
const struct source_file *sources_get(struct sources *sources, const char *path,
				      const struct pd_elf *binary);

/* Append a line, counted from 1, with its tabs as spaces; nothing if the file lacks it. */
void source_add_line(struct pd_buf *out, const struct source_file *file, int line);

void sources_release(struct sources *sources);

#endif
