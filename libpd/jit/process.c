#include "jit/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "elf/store.h"
#include "procfs/tasks.h"
#include "text/escape.h"

enum {
	MAX_ANCESTORS = 16
};

/* A sample that falls between two looks at a map is unnamed if its address was reused there. */
#define WATCH_INTERVAL (2 * PD_MILLISECOND)
#define WATCH_PATIENCE PD_SECOND

/* Where a perf map or a jitdump is. */
struct place {
	char *path; /* for other programs; NULL for none, or the usual one */
	int folder; /* in a container: it stays open past the container's end; else -1 */
};

struct pd_jit {
	struct pd_jits *jits;
	pid_t pid, inner_pid;
	uint64_t address;
	bool running;
	struct place map, dump;
	struct pd_jit_names names;

	bool is_watched, has_unnamed, is_saved, has_stale_map;
	uint64_t changed; /* when its map last did */

	struct pd_jit *parent;
	uint64_t forked;
	unsigned holders, ancestors;
};

/* Whether the process that has the pid now is the recorded one. */
static bool has_code_at(pid_t pid, uint64_t address)
{
	struct pd_buf text = { 0 };
	char *maps = pd_task_read(pid, "maps", &text) ? text.ptr : NULL;
	struct pd_task_mapping mapping;
	bool found = false;

	while (!found && pd_take_task_mapping(&maps, &mapping))
		found = mapping.start <= address && address < mapping.end;
	pd_buf_release(&text);
	return found;
}

static uint64_t to_wall_time(clockid_t clock, uint64_t time)
{
	uint64_t wall = pd_clock(CLOCK_REALTIME);

	return time ? wall - (pd_clock(clock) - time) : 0;
}

static bool is_same_folder(int folder, const char *path)
{
	struct stat theirs, ours;

	return !fstat(folder, &theirs) && !stat(path, &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

/* pd 0.1.0 saved a container's files under these names. */
static char *find_by_address(const struct pd_jit *jit, const char *kind)
{
	char name[64];

	snprintf(name, sizeof(name), "%d-%" PRIx64 ".%s", jit->pid, jit->address, kind);
	return jit->jits->live || jit->jits->search->no_cache ? NULL : pd_store_find(name);
}

/* Gives the path by which to open the file. Leaves place->path alone if the process's own path for
 * it is good here too. */
static char *locate(const struct pd_jit *jit, struct place *place, struct pd_str folder,
		    struct pd_str name, const char *kind)
{
	char *inside = pd_format("/proc/%d/root%.*s", jit->pid, PD_STR_ARG(folder));
	char *path = find_by_address(jit, kind);
	int fd = !path && jit->running ? open(inside, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

	if (fd >= 0 && (jit->inner_pid != jit->pid ||
			!is_same_folder(fd, inside + strlen(inside) - folder.len)))
		path = pd_format("%s%.*s", inside, PD_STR_ARG(name));
	free(inside);
	if (path) {
		free(place->path);
		place->path = path;
	}
	if (fd >= 0 && path && jit->jits->live) {
		place->folder = fd;
		return pd_format("/proc/self/fd/%d/%.*s", fd, PD_STR_ARG(name));
	}
	if (fd >= 0)
		close(fd);
	return pd_format("%.*s%.*s", PD_STR_ARG(folder), PD_STR_ARG(name));
}

struct pd_jit *pd_jit_new(struct pd_jits *jits, pid_t pid, uint64_t address, uint64_t started)
{
	struct pd_jit *jit = pd_alloc(1, sizeof(*jit));
	struct pd_task_status status;
	char name[32];

	*jit = (struct pd_jit){
		.jits = jits,
		.pid = pid,
		.inner_pid = pid,
		.address = address,
		.running =
			pd_task_status(pid, &status) && (jits->live || has_code_at(pid, address)),
		.map.folder = -1,
		.dump.folder = -1,
		.names = { .uid = PD_UNKNOWN_UID, .force = jits->search->force, .watched = true },
		.holders = 1,
	};
	if (jit->running) {
		jit->names.uid = status.uid;
		jit->inner_pid = status.inner_pid;
	}
	if (jits->key)
		jit->names.started = jits->key;
	else if (jits->live && started)
		jit->names.started = to_wall_time(CLOCK_MONOTONIC, started);
	else if (jit->running) /* in whole seconds, so that each reading gives the same */
		jit->names.started = to_wall_time(CLOCK_BOOTTIME, pd_task_start_time(pid)) /
				     PD_SECOND * PD_SECOND;
	snprintf(name, sizeof(name), "perf-%d.map", jit->inner_pid);
	jit->names.map_file.path = locate(jit, &jit->map, PD_STR("/tmp/"), pd_str(name), "map");
	jit->names.no_links = jit->map.folder >= 0; /* one could lead out of the container */
	return jit;
}

void pd_jit_check_age(struct pd_jit *jit, uint64_t earliest)
{
	const struct pd_search *search = jit->jits->search;
	struct stat status;

	jit->has_stale_map = !search->force && !search->symfs && !jit->jits->key &&
			     !jit->map.path && !stat(jit->names.map_file.path, &status) &&
			     (uint64_t)status.st_mtime + 1 < earliest / PD_SECOND;
}

struct pd_jit *pd_jit_fork(struct pd_jit *parent, pid_t pid, uint64_t time)
{
	struct pd_jit *jit = pd_jit_new(parent->jits, pid, parent->address, time);

	if (!jit->running)
		jit->names.uid = parent->names.uid;
	if (parent->ancestors < MAX_ANCESTORS) {
		parent->holders++;
		jit->parent = parent;
		jit->forked = time;
		jit->ancestors = parent->ancestors + 1;
	}
	return jit;
}

bool pd_is_jitdump(struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);
	uint64_t pid;

	if (!pd_str_skip(&name, "jit-") || !pd_str_ends(name, ".dump"))
		return false;
	name.len -= strlen(".dump");
	return pd_str_to_u64(name, &pid);
}

void pd_jit_set_dump(struct pd_jit *jit, struct pd_str path)
{
	struct pd_str name = pd_str_basename(path);

	if (jit->dump.path)
		return;
	jit->dump.path = pd_strndup(path.ptr, path.len);
	jit->names.dump_file.path =
		locate(jit, &jit->dump, pd_str_between(path.ptr, name.ptr), name, "dump");
	jit->names.no_links |= jit->dump.folder >= 0;
}

static void update(struct pd_jit *jit)
{
	if (!pd_jit_names_update(&jit->names) || !jit->names.map_file.open)
		return;
	jit->changed = jit->names.looked;
	if (!jit->is_watched)
		pd_vec_push(&jit->jits->watched, jit);
	jit->is_watched = true;
}

static void stop_watching(struct pd_jits *jits, size_t index)
{
	jits->watched.items[index]->is_watched = false;
	jits->watched.items[index] = jits->watched.items[--jits->watched.count];
}

uint64_t pd_jits_watch(struct pd_jits *jits)
{
	uint64_t now = jits->watched.count ? pd_clock(CLOCK_MONOTONIC) : 0;
	uint64_t interval = WATCH_INTERVAL * (1 + jits->watched.count / 8);

	for (size_t i = jits->watched.count; i--;) {
		struct pd_jit *jit = jits->watched.items[i];

		if (jit->names.looked + interval / 2 <= now)
			update(jit);
		if (jit->changed + WATCH_PATIENCE < now)
			stop_watching(jits, i);
	}
	return jits->watched.count ? interval : 0;
}

/* A runtime that buffers its log may have reused the address in what it has not written yet. */
static bool is_behind(const struct pd_jit_names *names, uint64_t time)
{
	return names->map.unfinished.len || (names->dump.unflushed && names->dump.last_time < time);
}

enum pd_jit_match pd_jit_find(struct pd_jit *jit, uint64_t address, uint64_t time,
			      struct pd_str *name)
{
	enum pd_jit_match match = PD_JIT_ABSENT;

	for (struct pd_jit *at = jit; at && !match; time = at->forked, at = at->parent) {
		if (at->names.looked <= time)
			update(at);
		if (at == jit && is_behind(&at->names, time))
			break;
		match = pd_jit_names_find(&at->names, address, time, at == jit, name);
	}
	return match == PD_JIT_FOUND && !name->len ? PD_JIT_ABSENT : match;
}

char *pd_jit_store_name(struct pd_str pid, uint64_t started, const char *kind)
{
	return pd_format("jit-%.*s-%" PRIu64 ".%s", PD_STR_ARG(pid), started, kind);
}

static void save(const struct pd_jit *jit, const struct pd_jit_file *file, const char *kind)
{
	char *pid = pd_format("%d", jit->pid);
	char *name = pd_jit_store_name(pd_str(pid), jit->names.started, kind);
	char *source = pd_format("/proc/self/fd/%d", file->fd);
	struct pd_buf bytes = { 0 };
	struct pd_store store;
	struct pd_error err;

	if (pd_store_open(&store, true, &err) < 0 ||
	    (file->open && pd_read_file(source, PD_LARGEST_JIT_FILE, &bytes) < 0 &&
	     pd_fail(&err, "%m")) ||
	    pd_store_save(&store, name, pd_buf_str(&bytes), "[jit]", &err) < 0)
		jit->jits->warn(
			"cannot keep the JIT %s of process %s, so names that it got late may "
			"be missing: %s",
			kind, pid, err.text);
	pd_store_close(&store);
	pd_buf_release(&bytes);
	free(source);
	free(name);
	free(pid);
}

static void save_files(struct pd_jit *jit, bool is_final)
{
	const struct pd_jit_names *names = &jit->names;

	if (!names->looked || jit->jits->search->no_cache)
		return;
	pd_jit_names_update(&jit->names);
	if (names->map_file.open && !names->map_is_stale && (is_final || jit->map.folder >= 0))
		save(jit, &names->map_file, "map");
	/* An empty one says that any map at its path is a later process's. */
	if (is_final && !names->map_file.open && !names->map_file.refused)
		save(jit, &names->map_file, "map");
	if (names->dump_file.open && (is_final || jit->dump.folder >= 0))
		save(jit, &names->dump_file, "dump");
}

static void add_path_field(struct pd_buf *out, const char *key, const char *path)
{
	if (!path)
		return;
	pd_buf_add_text(out, key);
	pd_escape(out, pd_str(path));
}

void pd_jit_add_fields(struct pd_jit *jit, bool has_monotonic_time, struct pd_buf *out)
{
	const struct pd_jit *first = jit;

	if (jit->has_stale_map && !jit->dump.path) {
		pd_buf_add_text(out, "\tjit=stale");
		return;
	}
	jit->has_unnamed = true;
	/* A reader that keeps up learns from this first copy that it must wait for the rest. */
	if (jit->dump.folder >= 0 && jit->names.dump_file.open && !jit->is_saved) {
		jit->is_saved = true;
		save_files(jit, false);
	}
	add_path_field(out, "\tjitdump=", jit->dump.path);
	if (jit->dump.path && !has_monotonic_time)
		pd_buf_add_text(out, "\tclock=other"); /* than the one that stamps a jitdump */
	add_path_field(out, "\tjitmap=", jit->map.path);
	while (first->parent)
		first = first->parent;
	if (first != jit && !jit->names.looked)
		add_path_field(out, "\tparentmap=", first->map.path ?: first->names.map_file.path);
	if (jit->names.uid != PD_UNKNOWN_UID) {
		pd_buf_add_text(out, "\tuid=");
		pd_buf_add_u64(out, jit->names.uid);
	}
	if (jit->names.started) {
		pd_buf_add_text(out, "\tstarted=");
		pd_buf_add_u64(out, jit->names.started);
	}
}

static void leave(struct place *place)
{
	if (place->folder >= 0)
		close(place->folder);
	free(place->path);
}

void pd_jit_free(struct pd_jit *jit, bool has_ended)
{
	if (jit)
		save_files(jit, has_ended && jit->has_unnamed);
	while (jit && !--jit->holders) {
		struct pd_jit *parent = jit->parent;

		for (size_t i = 0; jit->is_watched; i++)
			if (jit->jits->watched.items[i] == jit)
				stop_watching(jit->jits, i);
		pd_jit_names_release(&jit->names);
		leave(&jit->map);
		leave(&jit->dump);
		free(jit);
		jit = parent;
	}
}
