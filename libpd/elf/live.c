#include "elf/live.h"

#include <dirent.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "elf/find.h"
#include "elf/set.h"

enum {
	MAPPED_PLACES = 2, /* the first of live_places lead to what the process has mapped now */
	MAX_IDLE = 2	   /* so that a mapping has had its turn */
};

/* What an inode held for a span of time. */
struct pd_file_version {
	uint64_t from, to; /* in CLOCK_MONOTONIC */
	struct stat status;
	struct pd_object *object;
	struct pd_file_version *older;
};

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

/* map_files takes privileges. A process that has exited already may have shared its root with one
 * that has not. */
static struct pd_places live_places(const struct pd_objects *objects,
				    const struct pd_perf_mmap *mapping)
{
	struct pd_places places = { 0 };

	pd_places_add(&places, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
		      mapping->start, mapping->start + mapping->length);
	pd_places_add(&places, "/proc/%d/exe", mapping->pid);
	pd_places_add(&places, "/proc/%d/root%.*s", mapping->pid, PD_STR_ARG(mapping->path));
	pd_places_add(&places, "%.*s", PD_STR_ARG(mapping->path));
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
	if (!stat(path, &theirs) && !stat("/proc/self/ns/mnt", &ours) &&
	    theirs.st_ino != ours.st_ino)
		objects->foreign_pids[objects->foreign_count++ % PD_MAX_ROOTS] = pid;
}

/* Takes over the file. Those that are never sampled are let go in time. */
static void hold(struct pd_objects *objects, struct pd_object *object, struct pd_elf *file)
{
	struct pd_object **slot = pd_vec_at(&objects->held, objects->held_count++ % PD_MAX_HELD);
	char *stored = NULL;

	if (*slot && !(*slot)->sought_binary)
		pd_object_close(*slot);
	*slot = object;
	free(file->path);
	file->path = pd_strdup(object->path);
	object->binary = file;
	object->sought_binary = object->sampled = false;
	/* It may be overwritten in place before its first sample has had its turn. */
	if (pd_elf_may_be_rewritten(file) &&
	    !(stored = pd_store_find(pd_build_id_hex(&object->build_id).text)))
		pd_elf_pin(file);
	free(stored);
}

static struct pd_object *get_with_id(struct pd_objects *objects, const struct pd_perf_mmap *mapping,
				     const struct pd_build_id *id)
{
	struct pd_object *object = pd_objects_get(objects, mapping->path, id);
	struct pd_places places;

	if (object->binary)
		return object;
	note_root(objects, mapping->pid);
	places = live_places(objects, mapping);
	for (size_t i = 0; !object->binary && i < places.paths.count; i++) {
		struct pd_elf *file = pd_elf_open(places.paths.items[i], &(struct pd_error){ 0 });

		if (file && pd_elf_is(file, id))
			hold(objects, object, file);
		else
			pd_elf_close(file);
	}
	pd_places_release(&places);
	return object;
}

bool pd_mapping_has_inode(const struct pd_perf_mmap *mapping, const char *path, struct stat *status)
{
	long generation = 0;
	bool same;
	int fd;

	/* An overlay may put a layer's number in the high bits. */
	if (stat(path, status) < 0 ||
	    (mapping->inode && (uint32_t)status->st_ino != (uint32_t)mapping->inode))
		return false;
	if (!mapping->generation || (fd = pd_open_regular(path, NULL)) < 0)
		return true;
	/* Not every file system tells it. */
	same = ioctl(fd, FS_IOC_GETVERSION, &generation) < 0 ||
	       (uint32_t)generation == (uint32_t)mapping->generation;
	close(fd);
	return same;
}

static struct pd_object *identify(struct pd_objects *objects, const struct pd_perf_mmap *mapping,
				  const char *place, const struct stat *status)
{
	struct pd_error ignored;
	struct pd_elf *file = pd_elf_open(place, &ignored);
	struct pd_build_id id = file ? pd_elf_id(file) : (struct pd_build_id){ 0 };
	struct pd_object *object;

	if (file && !(pd_is_same_version(&file->status, status) && pd_elf_intact(file)))
		id.len = 0;
	object = pd_objects_get(objects, mapping->path, id.len ? &id : NULL);
	note_root(objects, mapping->pid);
	if (id.len && !object->binary)
		hold(objects, object, file);
	else
		pd_elf_close(file);
	return object;
}

/* In CLOCK_MONOTONIC. Deleting a file changes its ctime, and any program can set its mtime. */
static uint64_t last_change(const struct stat *status)
{
	uint64_t changed = pd_nanoseconds(status->st_ctim);
	uint64_t booted = pd_clock(CLOCK_REALTIME) - pd_clock(CLOCK_MONOTONIC);

	if (!status->st_nlink)
		changed = PD_MIN(changed, pd_nanoseconds(status->st_mtim));
	return changed - PD_MIN(changed, booted);
}

/* Add what the mapping's inode holds now to its versions, if the file can be reached. */
static void look_at_inode(struct pd_objects *objects, const struct pd_perf_mmap *mapping,
			  uint64_t time, struct pd_file_version **newest)
{
	struct pd_places places = live_places(objects, mapping);
	uint64_t now = pd_clock(CLOCK_MONOTONIC), from;
	struct pd_file_version *version = *newest;
	struct stat status;
	size_t at = 0;

	while (at < places.paths.count &&
	       !pd_mapping_has_inode(mapping, places.paths.items[at], &status))
		at++;
	if (at < places.paths.count) {
		from = at < MAPPED_PLACES ? PD_MIN(last_change(&status), time)
					  : last_change(&status);
		if (!version || !pd_is_same_version(&version->status, &status)) {
			version = pd_arena_alloc(&objects->arena, sizeof(*version));
			*version = (struct pd_file_version){
				from, now, status,
				identify(objects, mapping, places.paths.items[at], &status), *newest
			};
			*newest = version;
		}
		version->from = PD_MIN(version->from, from);
		version->to = now;
	}
	pd_places_release(&places);
}

static struct pd_object *get_without_id(struct pd_objects *objects,
					const struct pd_perf_mmap *mapping, uint64_t time)
{
	char *key = pd_format("%" PRIx64 " %" PRIx64 " %.*s", mapping->inode, mapping->generation,
			      PD_STR_ARG(mapping->path));
	struct pd_file_version **newest =
		pd_vec_at(&objects->versions, pd_strings_add(&objects->inodes, pd_str(key)));

	free(key);
	if (!*newest || time > (*newest)->to || (!time && mapping->pid != (*newest)->object->pid))
		look_at_inode(objects, mapping, time, newest);
	for (const struct pd_file_version *version = *newest; version; version = version->older)
		if (!time || (version->from <= time && time <= version->to))
			return version->object;
	return pd_objects_get(objects, mapping->path, NULL);
}

static struct pd_object *get_vdso(struct pd_objects *objects, const struct pd_perf_mmap *mapping)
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
				      const struct pd_perf_mmap *mapping, uint64_t time)
{
	struct pd_build_id id = pd_build_id_from(mapping->build_id.ptr, mapping->build_id.len);
	struct pd_object *object;

	if (pd_str_is(mapping->path, "[vdso]"))
		return get_vdso(objects, mapping);
	if (!pd_str_starts(mapping->path, "/"))
		return pd_objects_get(objects, mapping->path, &id);
	object = id.len ? get_with_id(objects, mapping, &id)
			: get_without_id(objects, mapping, time);
	/* A file that is known by its inode may have been closed since. */
	if (!id.len && object->build_id.len && !object->binary && !object->sought_binary)
		object = get_with_id(objects, mapping, &object->build_id);
	object->pid = mapping->pid;
	object->idle = 0;
	return object;
}

void pd_objects_close_idle(struct pd_objects *objects, pd_object_fn closing, void *context)
{
	/* Files that are being saved are lent to another thread. */
	for (size_t i = 0; !objects->keeper.jobs.count && i < objects->all.count; i++) {
		struct pd_object *object = objects->all.items[i];

		if (!object->binary)
			continue;
		if (++object->idle > MAX_IDLE) {
			closing(context, object);
			pd_object_close(object);
		} else {
			pd_elf_release_pages(object->binary);
		}
	}
}
