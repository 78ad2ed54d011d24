#include "elf/live.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "elf/find.h"
#include "elf/set.h"
#include "elf/store.h"

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_at_path(const struct pd_elf *file, const char *path)
{
	struct stat status;

	return !stat(path, &status) && same_file(&status, &file->status);
}

static void add_descriptors(struct pd_places *places, pid_t pid, struct pd_str path)
{
	char *folder_path = pd_format("/proc/%d/fd", pid);
	DIR *folder = opendir(folder_path);

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		char *link = pd_format("%s/%s", folder_path, entry->d_name);
		char *target = pd_alloc(path.len + 1, 1);

		if (readlink(link, target, path.len + 1) == (ssize_t)path.len &&
		    !memcmp(target, path.ptr, path.len))
			pd_places_add(places, "%s", link);
		free(target);
		free(link);
	}
	if (folder)
		closedir(folder);
	free(folder_path);
}

/* The first is the mapped file itself, but takes privileges. A process that has exited already may
 * have shared its root with one that has not. */
static struct pd_places live_places(const struct pd_objects *objects,
				    const struct pd_live_mapping *mapping)
{
	struct pd_places places = { 0 };

	pd_places_add(&places, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
		      mapping->start, mapping->end);
	pd_places_add(&places, "/proc/%d/root%.*s", mapping->pid, PD_STR_ARG(mapping->path));
	pd_places_add(&places, "%.*s", PD_STR_ARG(mapping->path));
	pd_places_add(&places, "/proc/%d/exe", mapping->pid);
	if (pd_str_ends(mapping->path, PD_DELETED))
		add_descriptors(&places, mapping->pid, mapping->path);
	for (size_t i = 0; i < PD_MIN(objects->foreign_count, (size_t)PD_MAX_ROOTS); i++)
		pd_places_add(&places, "/proc/%d/root%.*s", objects->foreign_pids[i],
			      PD_STR_ARG(mapping->path));
	return places;
}

static void note_root(struct pd_objects *objects, pid_t pid)
{
	struct stat theirs, ours;
	char path[64];

	for (size_t i = 0; i < PD_MAX_ROOTS; i++)
		if (objects->foreign_pids[i] == pid)
			return;
	snprintf(path, sizeof(path), "/proc/%d/ns/mnt", pid);
	if (!stat(path, &theirs) && !stat("/proc/self/ns/mnt", &ours) && !same_file(&theirs, &ours))
		objects->foreign_pids[objects->foreign_count++ % PD_MAX_ROOTS] = pid;
}

/* Takes over the file. Those that are never sampled are let go in time. */
static void hold(struct pd_objects *objects, struct pd_object *object, struct pd_elf *file)
{
	struct pd_object **slot = pd_vec_at(&objects->held, objects->held_count++ % PD_MAX_HELD);

	if (*slot && !(*slot)->sought_binary) {
		pd_elf_close((*slot)->binary);
		(*slot)->binary = NULL;
	}
	*slot = object;
	free(file->path);
	file->path = pd_strdup(object->path);
	object->binary = file;
	object->sought_binary = object->sampled = false;
}

static struct pd_object *get_with_id(struct pd_objects *objects,
				     const struct pd_live_mapping *mapping)
{
	struct pd_object *object = pd_objects_get(objects, mapping->path, &mapping->build_id);
	struct pd_places places;

	if (object->binary)
		return object;
	note_root(objects, mapping->pid);
	places = live_places(objects, mapping);
	for (size_t i = 0; !object->binary && i < places.paths.count; i++) {
		struct pd_elf *file = pd_elf_open(places.paths.items[i], &(struct pd_error){ 0 });

		if (file && pd_elf_is(file, &mapping->build_id))
			hold(objects, object, file);
		else
			pd_elf_close(file);
	}
	pd_places_release(&places);
	return object;
}

/* Where only the store could lead to the file later, it needs an id of some kind. */
static struct pd_object *identify(struct pd_objects *objects, const struct pd_live_mapping *mapping,
				  const char *place)
{
	struct pd_elf *file = pd_elf_open(place, &(struct pd_error){ 0 });
	char *path = pd_strndup(mapping->path.ptr, mapping->path.len);
	struct pd_build_id id = { 0 };
	struct pd_object *object = NULL;
	bool reachable;

	if (file) {
		reachable = is_at_path(file, path);
		id = file->build_id.len ? file->build_id : pd_elf_digest(file, !reachable);
		object = pd_objects_get(objects, mapping->path, &id);
		/* Another file without an id has had this path. */
		if (!id.len && object->binary &&
		    !(same_file(&object->binary->status, &file->status) &&
		      pd_elf_intact(object->binary))) {
			id = pd_elf_digest(file, true);
			object = pd_objects_get(objects, mapping->path, &id);
		}
		object->id_is_private = id.len && !file->build_id.len && reachable;
		if (object->binary)
			pd_elf_close(file);
		else
			hold(objects, object, file);
	}
	free(path);
	return object;
}

static uint64_t file_key(struct pd_str path, const struct stat *status)
{
	uint64_t words[] = { pd_hash(path.ptr, path.len),
			     status->st_dev,
			     status->st_ino,
			     status->st_size,
			     status->st_mtim.tv_sec,
			     status->st_mtim.tv_nsec };

	return pd_hash(words, sizeof(words));
}

static struct pd_object *find_by_inode(struct pd_objects *objects,
				       const struct pd_live_mapping *mapping)
{
	struct pd_places places = live_places(objects, mapping);
	struct pd_object *object = NULL;
	struct stat status;

	for (size_t i = 0; i < places.paths.count; i++) {
		uint64_t key;

		/* An overlay may put a layer's number in the high bits. */
		if (stat(places.paths.items[i], &status) < 0 ||
		    (mapping->inode ? (uint32_t)status.st_ino != (uint32_t)mapping->inode : i > 1))
			continue;
		key = file_key(mapping->path, &status);
		object = pd_map_get(&objects->by_file, key);
		if (!object) {
			note_root(objects, mapping->pid);
			object = identify(objects, mapping, places.paths.items[i]);
		}
		/* It is not ELF, or is unreadable: its path will tell the reader that. */
		if (!object)
			object = pd_objects_get(objects, mapping->path, NULL);
		pd_map_put(&objects->by_file, key, object);
		break;
	}
	pd_places_release(&places);
	return object;
}

static struct pd_object *get_without_id(struct pd_objects *objects,
					const struct pd_live_mapping *mapping)
{
	uint64_t last_key = file_key(mapping->path, &(struct stat){ .st_ino = mapping->inode });
	struct pd_object *object = find_by_inode(objects, mapping);
	char *path;

	if (object) {
		pd_map_put(&objects->by_file, last_key, object);
		return object;
	}
	object = pd_map_get(&objects->by_file, last_key);
	if (object)
		return object;
	/* Whatever lies at the path now is another file, and must not lend its names. */
	path = pd_format("%.*s%s", PD_STR_ARG(mapping->path),
			 pd_str_ends(mapping->path, PD_DELETED) || !mapping->inode ? ""
										   : PD_DELETED);
	object = pd_objects_get(objects, pd_str(path), NULL);
	free(path);
	return object;
}

static struct pd_object *get_vdso(struct pd_objects *objects, const struct pd_live_mapping *mapping)
{
	/* A 32-bit process has another one. */
	bool ours = mapping->start > UINT32_MAX;

	if (ours && !objects->vdso_id.len) {
		struct pd_elf *vdso = pd_elf_vdso();

		if (vdso)
			objects->vdso_id = vdso->build_id;
		pd_elf_close(vdso);
	}
	return pd_objects_get(objects, mapping->path, ours ? &objects->vdso_id : NULL);
}

struct pd_object *pd_objects_get_live(struct pd_objects *objects,
				      const struct pd_live_mapping *mapping)
{
	struct pd_object *object;

	if (pd_str_is(mapping->path, "[vdso]"))
		return get_vdso(objects, mapping);
	if (!pd_str_starts(mapping->path, "/"))
		return pd_objects_get(objects, mapping->path, &mapping->build_id);
	object = mapping->build_id.len ? get_with_id(objects, mapping)
				       : get_without_id(objects, mapping);
	object->pid = mapping->pid;
	return object;
}

static bool path_leads_to(const struct pd_object *object)
{
	const struct stat *held = &object->binary->status;
	struct pd_elf *file;
	struct stat status;
	bool right;

	if (stat(object->path, &status) < 0)
		return false;
	if (same_file(&status, held) && status.st_mtim.tv_sec == held->st_mtim.tv_sec &&
	    status.st_mtim.tv_nsec == held->st_mtim.tv_nsec)
		return true;
	file = pd_elf_open(object->path, &(struct pd_error){ 0 });
	right = file && pd_elf_is(file, &object->build_id) &&
		file->has_symtab >= object->binary->has_symtab &&
		file->has_dwarf >= object->binary->has_dwarf;
	pd_elf_close(file);
	return right;
}

static int save(const struct pd_object *object, const struct pd_elf *file, const char *ending,
		struct pd_error *err)
{
	char *name = pd_format("%s%s", pd_build_id_hex(&object->build_id).text, ending);
	char *stored = pd_store_find(name);
	struct pd_error cause;
	struct stat status;
	int result = 0;

	/* Of two files with one id, the smaller has been stripped. */
	if (!stored || stat(stored, &status) < 0 || (size_t)status.st_size < file->size)
		result = pd_store_save(name, (struct pd_str){ file->image, file->size }, &cause);
	if (result < 0)
		pd_error_set(err, 0, "%s: cannot keep a copy, so it may get no names: %s",
			     object->path, cause.text);
	free(stored);
	free(name);
	return result;
}

/* A container may have debug files of its own. */
static int save_debug_file(const struct pd_object *object, struct pd_error *err)
{
	char *root = pd_format("/proc/%d/root", object->pid);
	struct pd_search inside = { .symfs = root, .no_cache = true };
	struct pd_elf *file = pd_find_debug_file(object, &inside);
	int result = 0;

	if (file &&
	    !is_at_path(file,
			file->path + (pd_str_starts(pd_str(file->path), root) ? strlen(root) : 0)))
		result = save(object, file, ".debug", err);
	pd_elf_close(file);
	free(root);
	return result;
}

static int save_if_lost(struct pd_object *object, struct pd_error *err)
{
	if (object->stored || !object->pid || !object->binary || !object->build_id.len ||
	    object->search->no_cache || path_leads_to(object))
		return 0;
	object->stored = true;
	if (!pd_elf_intact(object->binary))
		return pd_fail(err,
			       "%s: overwritten before a copy was kept, so it may get no names",
			       object->path);
	if (save(object, object->binary, "", err) < 0)
		return -1;
	return save_debug_file(object, err);
}

int pd_object_keep(struct pd_object *object, struct pd_error *err)
{
	object->sampled = true;
	if (object->binary)
		pd_object_binary(object);
	return save_if_lost(object, err);
}

void pd_objects_keep(struct pd_objects *objects, pd_warn_fn warn)
{
	struct pd_error err;

	for (size_t i = 0; i < objects->all.count; i++)
		if (objects->all.items[i]->sampled && save_if_lost(objects->all.items[i], &err) < 0)
			warn("%s", err.text);
}
