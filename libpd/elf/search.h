/* Where to look for binaries and debug files: the options that every command which opens them
 * shares. */
#ifndef PD_ELF_SEARCH_H
#define PD_ELF_SEARCH_H

#include "base/error.h"
#include "base/str.h"

/* All zeroes is the default. The strings are borrowed. */
struct pd_search {
	const char *symfs;		    /* the root under which recorded paths are looked up */
	PD_VEC(const char *) debug_dirs;    /* tried before /usr/lib/debug */
	struct pd_debug_index *debug_index; /* of their files */
	struct pd_debuginfod *debuginfod;   /* to ask the servers in $DEBUGINFOD_URLS */
	bool no_cache;			    /* neither read nor write the store */
	bool force;	 /* accept files that nothing proves, and JIT files of other users */
	pd_warn_fn warn; /* hears of files that are damaged or missing; may be NULL */
};

#define pd_search_warn(search, ...) ((search)->warn ? (search)->warn(__VA_ARGS__) : (void)0)

enum {
	PD_OPTION_SYMFS = 0x1000,
	PD_OPTION_DEBUG_DIR,
	PD_OPTION_DEBUGINFOD,
	PD_OPTION_NO_CACHE,
	PD_OPTION_FORCE,
};

static inline bool pd_is_search_option(int key)
{
	return key >= PD_OPTION_SYMFS && key <= PD_OPTION_FORCE;
}

/* Rows for a command's table of struct pd_option. */
/* clang-format off */
#define PD_SEARCH_OPTIONS \
	{ PD_OPTION_SYMFS, "symfs", "DIR", "look for the recorded paths under DIR" }, \
	{ PD_OPTION_DEBUG_DIR, "debug-dir", "DIR", "look for binaries and debug files in DIR too" }, \
	{ PD_OPTION_DEBUGINFOD, "debuginfod", NULL, "fetch missing files from $DEBUGINFOD_URLS" }, \
	{ PD_OPTION_NO_CACHE, "no-cache", NULL, "neither read nor write $XDG_CACHE_HOME/pd" }, \
	{ PD_OPTION_FORCE, "force", NULL, "trust files with no recorded id, and other users' JIT maps" }
/* clang-format on */

/* Take one of those options; any other key is ignored. Returns 0, or -1 for a folder that is not
 * there or a debuginfod client that cannot work. */
int pd_search_option(struct pd_search *search, int key, const char *argument, struct pd_error *err);

#endif
