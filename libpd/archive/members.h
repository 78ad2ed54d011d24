/* The members of an archive: the recording under its own name, or the files of its folder, and
 * then each entry of the store as "pd-store/ENTRY/FILE", where FILE only says what it is. */
#ifndef PD_ARCHIVE_MEMBERS_H
#define PD_ARCHIVE_MEMBERS_H

#include <limits.h>

#include "base/str.h"

#define PD_STORE_FOLDER "pd-store"

/* How much was packed or unpacked. */
struct pd_archive_counts {
	size_t recordings, binaries, debug_files, symbol_lists, jit_files, sources;
	size_t left_out;
};

/* Count an entry of the store by its ending. */
static inline void pd_archive_count(struct pd_archive_counts *counts, struct pd_str entry)
{
	counts->binaries += !memchr(entry.ptr, '.', entry.len);
	counts->debug_files += pd_str_ends(entry, ".debug") || pd_str_ends(entry, ".dwp");
	counts->symbol_lists += pd_str_ends(entry, ".kallsyms");
	counts->jit_files += pd_str_starts(entry, "jit-");
	counts->sources += pd_str_ends(entry, ".source");
}

/* Not hidden, not like an option, and safe to print. */
static inline bool pd_is_plain_name(struct pd_str name)
{
	for (size_t i = 0; i < name.len; i++)
		if ((unsigned char)name.ptr[i] < ' ' || name.ptr[i] == 0x7f)
			return false;
	return name.len && name.len <= NAME_MAX && *name.ptr != '.' && *name.ptr != '-';
}

/* Whether it is "data" or "data.N", as in the folder that perf record --threads writes. */
static inline bool pd_is_data_file(struct pd_str name)
{
	uint64_t number;

	return pd_str_is(name, "data") ||
	       (pd_str_skip(&name, "data.") && pd_str_to_u64(name, &number));
}

#endif
