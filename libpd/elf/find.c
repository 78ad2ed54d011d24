#include "elf/find.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "elf/debug_index.h"
#include "elf/debuginfod.h"
#include "elf/store.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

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

void pd_places_by_id(struct pd_places *places, const struct pd_search *search,
		     const struct pd_build_id *id)
{
	/* The layouts of distributions and of perf's cache. */
	static const char *const endings[] = { ".debug", "", "/elf", "/debug", "/vdso" };
	static const char *const stored[] = { ".debug", "", ".dwp" };
	struct pd_build_id_text hex = pd_build_id_hex(id);
	struct pd_places folders = debug_folders(search);
	const char *home = getenv("HOME");

	if (search->symfs)
		pd_places_add(&folders, "%s/.debug", search->symfs);
	if (home)
		pd_places_add(&folders, "%s/.debug", home);
	for (size_t i = 0; id->len && i < folders.paths.count * PD_COUNT(endings); i++)
		pd_places_add(places, "%s/.build-id/%.2s/%s%s",
			      folders.paths.items[i / PD_COUNT(endings)], hex.text, hex.text + 2,
			      endings[i % PD_COUNT(endings)]);
	pd_places_release(&folders);
	for (size_t i = 0; id->len && !search->no_cache && i < PD_COUNT(stored); i++) {
		char *name = pd_format("%s%s", hex.text, stored[i]), *path = pd_store_find(name);

		if (path)
			pd_vec_push(&places->paths, path);
		free(name);
	}
}

void pd_places_of_kallsyms(struct pd_places *places, const struct pd_search *search,
			   const struct pd_build_id *id)
{
	char *name = pd_format("%s.kallsyms", pd_build_id_hex(id).text);
	char *stored = search->no_cache ? NULL : pd_store_find(name);
	struct pd_places folders = { 0 };

	if (stored)
		pd_vec_push(&places->paths, stored);
	pd_places_by_id(&folders, search, id);
	for (size_t i = 0; i < folders.paths.count; i++)
		pd_places_add(places, "%s/kallsyms", folders.paths.items[i]);
	pd_places_release(&folders);
	free(name);
}

/* Copies and debug files of a path, under --symfs and the debug folders. */
static void add_by_path(struct pd_places *places, const struct pd_search *search,
			const struct pd_places *folders, const char *path)
{
	const char *name = pd_str_basename(pd_str(path)).ptr, *shared = strstr(path, ".dwz/");

	if (search->symfs) {
		pd_places_add(places, "%s/%s.debug", search->symfs, path);
		pd_places_add(places, "%s/%s", search->symfs, name);
	}
	pd_places_add(places, "%s.debug", path);
	for (size_t i = 0; i < folders->paths.count; i++) {
		const char *folder = folders->paths.items[i];

		pd_places_add(places, "%s/%s", folder, shared ? shared : path);
		pd_places_add(places, "%s/%s.debug", folder, path);
		pd_places_add(places, "%s/%s", folder, name);
		pd_places_add(places, "%s/%s.debug", folder, name);
	}
}

static void add_by_link(struct pd_places *places, const struct pd_places *folders, const char *root,
			const struct pd_wanted *wanted)
{
	const char *from = wanted->linked_from, *link = wanted->link;
	int len = (int)(pd_str_basename(pd_str(from)).ptr - from);

	pd_places_add(places, "%s%.*s%s", root, len, from, link);
	pd_places_add(places, "%s%.*s.debug/%s", root, len, from, link);
	if (strchr(link, '/'))
		pd_places_add(places, "%s%.*s%s", root, len, from,
			      pd_str_basename(pd_str(link)).ptr);
	for (size_t i = 0; !*root && i < folders->paths.count; i++) {
		pd_places_add(places, "%s/%.*s%s", folders->paths.items[i], len, from, link);
		pd_places_add(places, "%s/%s", folders->paths.items[i], link);
	}
}

static void add_other_places(struct pd_places *places, const struct pd_search *search,
			     const struct pd_wanted *wanted)
{
	struct pd_places folders = debug_folders(search);

	pd_places_by_id(places, search, &wanted->id);
	if (wanted->link && search->symfs)
		add_by_link(places, &folders, search->symfs, wanted);
	if (wanted->link)
		add_by_link(places, &folders, "", wanted);
	if (wanted->path)
		add_by_path(places, search, &folders, wanted->path);
	pd_places_release(&folders);
}

struct best {
	struct pd_elf *file;
	int rating;
};

/* Takes over the file, which may be NULL. Sets the error if it is the wrong one. */
static void consider(struct best *best, struct pd_elf *file, const struct pd_wanted *wanted,
		     struct pd_error *err)
{
	int rating;

	if (!file)
		return;
	rating = wanted->rate ? wanted->rate(file, wanted->context)
			      : PD_RATING_BEST * pd_elf_is(file, &wanted->id);
	if (rating > best->rating) {
		pd_elf_close(best->file);
		*best = (struct best){ file, rating };
		return;
	}
	pd_error_set(err, ESTALE, "%s has the build id %s, not the recorded %s", file->path,
		     file->build_id.len ? pd_build_id_hex(&file->build_id).text : "(none)",
		     pd_build_id_hex(&wanted->id).text);
	pd_elf_close(file);
}

static void try_places(struct best *best, const struct pd_search *search, struct pd_places *places,
		       const struct pd_wanted *wanted, struct pd_error *err)
{
	struct pd_error cause = { 0 };

	for (size_t i = 0; best->rating < PD_RATING_BEST && i < places->paths.count; i++) {
		consider(best, pd_elf_open(places->paths.items[i], &cause), wanted, &cause);
		if (cause.code == ENOMEM)
			pd_search_warn(search, "%s", cause.text);
		if (cause.code != ENOENT && cause.code != ENOTDIR)
			*err = cause;
	}
	pd_places_release(places);
}

struct pd_elf *pd_find_file(const struct pd_search *search, const struct pd_wanted *wanted,
			    struct pd_error *err)
{
	struct best best = { .rating = wanted->to_beat };
	struct pd_places places = { 0 };
	struct pd_error ignored;

	pd_error_set(err, ENOENT, "%s is not here", wanted->path ? wanted->path : "the file");
	if (wanted->path && search->symfs)
		pd_places_add(&places, "%s/%s", search->symfs, wanted->path);
	if (wanted->path)
		pd_places_add(&places, "%s", wanted->path);
	try_places(&best, search, &places, wanted, err);
	if (best.rating < PD_RATING_BEST)
		add_other_places(&places, search, wanted);
	try_places(&best, search, &places, wanted, &ignored);
	if (best.rating < PD_RATING_GOOD && search->debug_index && wanted->id.len)
		pd_debug_index_find(search, &wanted->id, &places);
	try_places(&best, search, &places, wanted, &ignored);
	if (wanted->served_as && best.rating < PD_RATING_GOOD)
		consider(&best, pd_debuginfod_fetch(search, &wanted->id, wanted->served_as), wanted,
			 &ignored);
	return best.file;
}
