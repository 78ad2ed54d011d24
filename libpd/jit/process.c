#include "jit/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/file.h"
#include "elf/store.h"

enum {
	LARGEST_STATUS = 1 << 20,
	LARGEST_MAPS = 64 << 20
};

/* A perf map or a jitdump. */
struct jit_file {
	char *path;	  /* by which readers get at it; NULL for none, or the usual one */
	char *store_name; /* of its copy */
	/* While it is to be copied: its folder, which stays open past the container's end. */
	int folder;
	char *name;
	int source, copy;
	off_t copied;
};

struct pd_jit {
	pid_t pid, inner_pid;
	uint64_t address;
	bool live, running;
	const struct pd_search *search;
	struct jit_file map, dump;
	struct pd_jit_files files;
};

static const struct jit_file no_file = { .folder = -1, .source = -1, .copy = -1 };

static bool read_proc(pid_t pid, const char *name, size_t limit, struct pd_buf *text)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return !pd_read_file(path, limit, text);
}

/* Whether the process that has the pid now is the recorded one. */
static bool has_code_at(pid_t pid, uint64_t address)
{
	struct pd_buf maps = { 0 };
	struct pd_str rest = { 0 }, line;
	bool found = false;

	if (read_proc(pid, "maps", LARGEST_MAPS, &maps))
		rest = pd_buf_str(&maps);
	while (!found && pd_str_split(&rest, '\n', &line) && line.len) {
		char *end;

		found = strtoull(line.ptr, &end, 16) <= address && *end == '-' &&
			address < strtoull(end + 1, NULL, 16);
	}
	pd_buf_release(&maps);
	return found;
}

static uint64_t last_number(const char *status, const char *key, uint64_t otherwise)
{
	const char *line = strstr(status, key);

	if (!line)
		return otherwise;
	line = strchrnul(line + 1, '\n');
	while (line[-1] >= '0' && line[-1] <= '9')
		line--;
	return strtoull(line, NULL, 10);
}

static void read_status(struct pd_jit *jit)
{
	struct pd_buf status = { 0 };

	jit->running = read_proc(jit->pid, "status", LARGEST_STATUS, &status) &&
		       (jit->live || has_code_at(jit->pid, jit->address));
	if (jit->running) {
		jit->files.uid = last_number(status.ptr, "\nUid:", PD_UNKNOWN_UID);
		jit->inner_pid = last_number(status.ptr, "\nNSpid:", jit->pid);
	}
	pd_buf_release(&status);
}

static bool is_same_folder(int folder, const char *path)
{
	struct stat theirs, ours;

	return !fstat(folder, &theirs) && !stat(path, &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

/* Leaves file->path alone if the process's own path for the file is good here too. */
static void locate(struct pd_jit *jit, struct jit_file *file, const char *folder, const char *name,
		   const char *kind)
{
	bool may_store = !jit->search->no_cache;
	char *path = NULL, *inside;

	file->store_name = pd_format("%d-%" PRIx64 ".%s", jit->pid, jit->address, kind);
	if (!jit->live && may_store)
		path = pd_store_find(file->store_name);
	if (!path && jit->running) {
		inside = pd_format("/proc/%d/root%s", jit->pid, folder);
		file->folder = open(inside, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (file->folder >= 0 &&
		    (jit->inner_pid != jit->pid || !is_same_folder(file->folder, folder)))
			path = pd_format("%s/%s", inside, name);
		if (file->folder >= 0 && !(path && jit->live && may_store)) {
			close(file->folder);
			file->folder = -1;
		}
		file->name = pd_strdup(name);
		free(inside);
	}
	if (path) {
		free(file->path);
		file->path = path;
	}
}

struct pd_jit *pd_jit_new(pid_t pid, uint64_t address, bool live, const struct pd_search *search)
{
	struct pd_jit *jit = pd_alloc(1, sizeof(*jit));
	char name[32];

	*jit = (struct pd_jit){ .pid = pid,
				.inner_pid = pid,
				.address = address,
				.live = live,
				.search = search,
				.map = no_file,
				.dump = no_file,
				.files.uid = PD_UNKNOWN_UID };
	read_status(jit);
	snprintf(name, sizeof(name), "perf-%d.map", jit->inner_pid);
	locate(jit, &jit->map, "/tmp", name, "map");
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
	char *folder, *own_name;

	if (jit->dump.path)
		return;
	folder = pd_strndup(path.ptr, path.len - name.len);
	own_name = pd_strndup(name.ptr, name.len);
	jit->dump.path = pd_strndup(path.ptr, path.len);
	locate(jit, &jit->dump, folder, own_name, "dump");
	free(own_name);
	free(folder);
}

static void stop_copying(struct jit_file *file)
{
	int *descriptors[] = { &file->folder, &file->source, &file->copy };

	for (size_t i = 0; i < PD_COUNT(descriptors); i++) {
		if (*descriptors[i] >= 0)
			close(*descriptors[i]);
		*descriptors[i] = -1;
	}
}

/* The copy will be this user's, so the owner is checked here. A link could lead out of the
 * container. */
static int open_source(const struct pd_jit *jit, const struct jit_file *file)
{
	char *path = pd_format("/proc/self/fd/%d/%s", file->folder, file->name);
	struct pd_error ignored;
	struct stat status;
	int fd = -1;

	if (!lstat(path, &status) && S_ISREG(status.st_mode))
		fd = pd_jit_open(path, jit->files.uid, jit->search->force, &ignored);
	free(path);
	return fd;
}

/* Should the store fail, the path through /proc stays, and serves while the process runs. */
static bool start_copy(struct jit_file *file)
{
	struct pd_error ignored;
	struct pd_store store;
	char *path = NULL;

	if (pd_store_open(&store, true, &ignored) == 0 &&
	    pd_store_save(&store, file->store_name, PD_STR(""), "[jit]", &ignored) == 0)
		path = pd_store_find(file->store_name);
	pd_store_close(&store);
	file->copy = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;
	if (file->copy < 0) {
		free(path);
		stop_copying(file);
		return false;
	}
	free(file->path);
	file->path = path;
	return true;
}

/* Java writes its map afresh each time, so the last pass starts from the top. */
static void update_copy(const struct pd_jit *jit, struct jit_file *file, bool last)
{
	struct stat status;

	if (file->folder < 0 || (file->copy < 0 && (last || !start_copy(file))))
		return;
	if (file->source < 0)
		file->source = open_source(jit, file);
	if (file->source < 0 || fstat(file->source, &status) < 0 ||
	    status.st_size > PD_LARGEST_JIT_FILE)
		return;
	if (status.st_size < file->copied && ftruncate(file->copy, 0) < 0)
		return;
	if (last || status.st_size < file->copied)
		file->copied = lseek(file->copy, 0, SEEK_SET);
	while (file->copied < status.st_size)
		if (sendfile(file->copy, file->source, &file->copied,
			     status.st_size - file->copied) <= 0)
			break;
}

const struct pd_jit_files *pd_jit_files(struct pd_jit *jit)
{
	update_copy(jit, &jit->map, false);
	update_copy(jit, &jit->dump, false);
	jit->files.map = jit->map.path;
	jit->files.dump = jit->dump.path;
	return &jit->files;
}

static void finish(const struct pd_jit *jit, struct jit_file *file)
{
	update_copy(jit, file, true);
	stop_copying(file);
	free(file->path);
	free(file->store_name);
	free(file->name);
}

void pd_jit_free(struct pd_jit *jit)
{
	if (!jit)
		return;
	finish(jit, &jit->map);
	finish(jit, &jit->dump);
	free(jit);
}
