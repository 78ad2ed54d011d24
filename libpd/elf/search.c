#include "elf/search.h"

#include <sys/stat.h>

#include "elf/debug_index.h"
#include "elf/debuginfod.h"

static int check_folder(const char *option, const char *path, struct pd_error *err)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return pd_fail(err, "%s %s: %m", option, path);
	if (!S_ISDIR(status.st_mode))
		return pd_fail(err, "%s %s: not a folder", option, path);
	return 0;
}

int pd_search_option(struct pd_search *search, int key, const char *argument, struct pd_error *err)
{
	switch (key) {
	case PD_OPTION_SYMFS:
		search->symfs = argument;
		return check_folder("--symfs", argument, err);
	case PD_OPTION_DEBUG_DIR:
		pd_vec_push(&search->debug_dirs, argument);
		if (!search->debug_index)
			search->debug_index = pd_debug_index_new();
		return check_folder("--debug-dir", argument, err);
	case PD_OPTION_DEBUGINFOD:
		if (!search->debuginfod)
			search->debuginfod = pd_debuginfod_start(err);
		return search->debuginfod ? 0 : -1;
	case PD_OPTION_NO_CACHE:
		search->no_cache = true;
		return 0;
	case PD_OPTION_FORCE:
		search->force = true;
		return 0;
	default:
		return 0;
	}
}
