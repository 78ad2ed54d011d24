#include "elf/places.h"

#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "elf/store.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

static const char *home;

static void read_environment(void)
{
	home = getenv("HOME");
}

void pd_places_add(struct pd_places *places, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	int len;

	va_start(args, format);
	len = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (len > 0 && len < PATH_MAX)
		pd_vec_push(&places->paths, pd_strdup(path));
}

void pd_places_release(struct pd_places *places)
{
	for (size_t i = 0; i < places->paths.count; i++)
		free(places->paths.items[i]);
	free(places->paths.items);
	*places = (struct pd_places){ 0 };
}

static struct pd_places debug_folders(const struct pd_search *search)
{
	struct pd_places folders = { 0 };

	for (size_t i = 0; i < search->debug_dirs.count; i++)
		pd_places_add(&folders, "%s", search->debug_dirs.items[i]);
	if (search->symfs)
		pd_places_add(&folders, "%s" SYSTEM_DEBUG_DIR, search->symfs);
	pd_places_add(&folders, SYSTEM_DEBUG_DIR);
	return folders;
}

/* The layouts of distributions and of perf's cache. */
static void add_tree(struct pd_places *places, const char *folder, const char *hex)
{
	static const char *const endings[] = { ".debug", "", "/elf", "/debug", "/vdso" };

	for (size_t i = 0; i < PD_COUNT(endings); i++)
		pd_places_add(places, "%s/.build-id/%.2s/%s%s", folder, hex, hex + 2, endings[i]);
}

static void add_stored(struct pd_places *places, const char *hex, const char *ending)
{
	char *name = pd_format("%s%s", hex, ending);
	char *path = pd_store_find(name);

	if (path)
		pd_vec_push(&places->paths, path);
	free(name);
}

void pd_places_by_id(struct pd_places *places, const struct pd_search *search,
		     const struct pd_build_id *id)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct pd_build_id_text hex = pd_build_id_hex(id);
	struct pd_places folders;

	if (!id->len)
		return;
	pthread_once(&once, read_environment);
	folders = debug_folders(search);
	if (search->symfs)
		pd_places_add(&folders, "%s/.debug", search->symfs);
	if (home)
		pd_places_add(&folders, "%s/.debug", home);
	for (size_t i = 0; i < folders.paths.count; i++)
		add_tree(places, folders.paths.items[i], hex.text);
	pd_places_release(&folders);
	if (!search->no_cache) {
		add_stored(places, hex.text, "");
		add_stored(places, hex.text, ".debug");
	}
}

void pd_places_by_path(struct pd_places *places, const struct pd_search *search, const char *path)
{
	const char *name = pd_str_basename(pd_str(path)).ptr;
	struct pd_places folders = debug_folders(search);

	if (search->symfs) {
		pd_places_add(places, "%s/%s.debug", search->symfs, path);
		pd_places_add(places, "%s/%s", search->symfs, name);
	}
	pd_places_add(places, "%s.debug", path);
	for (size_t i = 0; i < folders.paths.count; i++) {
		const char *folder = folders.paths.items[i];

		pd_places_add(places, "%s/%s", folder, path);
		pd_places_add(places, "%s/%s.debug", folder, path);
		pd_places_add(places, "%s/%s", folder, name);
		pd_places_add(places, "%s/%s.debug", folder, name);
	}
	pd_places_release(&folders);
}

void pd_places_by_link(struct pd_places *places, const struct pd_search *search, const char *path,
		       const char *link)
{
	int folder_len = (int)(pd_str_basename(pd_str(path)).ptr - path);
	struct pd_places folders = debug_folders(search);

	pd_places_add(places, "%.*s%s", folder_len, path, link);
	pd_places_add(places, "%.*s.debug/%s", folder_len, path, link);
	for (size_t i = 0; i < folders.paths.count; i++) {
		pd_places_add(places, "%s/%.*s%s", folders.paths.items[i], folder_len, path, link);
		pd_places_add(places, "%s/%s", folders.paths.items[i], link);
	}
	pd_places_release(&folders);
}
