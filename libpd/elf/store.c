#include "elf/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

/* Other processes add files too, so what is known of the free room goes stale. */
enum {
	BYTES_BETWEEN_SCANS = PD_STORE_BYTES / 16,
	FILES_BETWEEN_SCANS = PD_STORE_FILES / 16
};

struct entry {
	char *name;
	struct timespec used;
	size_t size;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t bytes_before_scan, files_before_scan;
static char *cache_home, *store_path;

static void read_environment(void)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (cache && *cache)
		cache_home = pd_strdup(cache);
	else if (home && *home)
		cache_home = pd_format("%s/.cache", home);
	if (cache_home)
		store_path = pd_format("%s/pd", cache_home);
}

/* Returns 0 if the folder is there and no one else can have put files in it. */
static int check_store(bool create, struct pd_error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct stat status;

	pthread_once(&once, read_environment);
	if (!store_path)
		return pd_fail(err, "neither XDG_CACHE_HOME nor HOME is set");
	if (create) {
		mkdir(cache_home, 0700);
		if (mkdir(store_path, 0700) < 0 && errno != EEXIST)
			return pd_fail(err, "%s: %m", store_path);
	}
	if (lstat(store_path, &status) < 0)
		return pd_fail(err, "%s: %m", store_path);
	if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022)
		return pd_fail(err, "%s is not a private folder of this user", store_path);
	if (create && status.st_mode & 077 && chmod(store_path, 0700) < 0)
		return pd_fail(err, "%s: %m", store_path);
	return 0;
}

char *pd_store_find(const char *name)
{
	struct pd_error ignored;
	char *path;

	if (check_store(false, &ignored) < 0)
		return NULL;
	path = pd_format("%s/%s", store_path, name);
	if (!utimensat(AT_FDCWD, path, NULL, 0) || !access(path, R_OK))
		return path;
	free(path);
	return NULL;
}

static int newest_first(const void *left, const void *right)
{
	const struct timespec *a = &((const struct entry *)left)->used;
	const struct timespec *b = &((const struct entry *)right)->used;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? 1 : -1;
	return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static void trim(size_t most_bytes, size_t most_files)
{
	PD_VEC(struct entry) entries = { 0 };
	DIR *folder = opendir(store_path);
	struct stat status;

	if (!folder)
		return;
	for (const struct dirent *found; (found = readdir(folder));)
		if (!fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode))
			pd_vec_push(&entries, (struct entry){ pd_strdup(found->d_name),
							      status.st_mtim, status.st_size });
	if (entries.count)
		qsort(entries.items, entries.count, sizeof(*entries.items), newest_first);
	for (size_t i = 0; i < entries.count; i++) {
		if (most_files && entries.items[i].size <= most_bytes) {
			most_files--;
			most_bytes -= entries.items[i].size;
		} else {
			unlinkat(dirfd(folder), entries.items[i].name, 0);
		}
		free(entries.items[i].name);
	}
	free(entries.items);
	closedir(folder);
}

static bool reserve(size_t size, size_t files)
{
	if (size > PD_STORE_BYTES)
		return false;
	pthread_mutex_lock(&lock);
	if (size > bytes_before_scan || files > files_before_scan) {
		bytes_before_scan = PD_MAX(size, (size_t)BYTES_BETWEEN_SCANS);
		files_before_scan = FILES_BETWEEN_SCANS;
		trim(PD_STORE_BYTES - bytes_before_scan, PD_STORE_FILES - files_before_scan);
	}
	bytes_before_scan -= size;
	files_before_scan -= files;
	pthread_mutex_unlock(&lock);
	return true;
}

bool pd_store_reserve(size_t size)
{
	return reserve(size, 0);
}

/* Returns the descriptor of a new entry that has the contents, or -1. */
static int add_entry(const char *path, struct pd_str contents, struct pd_error *err)
{
	char *draft;
	int fd;

	if (!reserve(contents.len, 1))
		return pd_fail(err, "it is larger than the %d MB that %s holds",
			       PD_STORE_BYTES >> 20, store_path);
	draft = pd_format("%s/draft-XXXXXX", store_path);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0 || pd_write_all(fd, contents.ptr, contents.len) < 0 || rename(draft, path) < 0) {
		pd_error_set(err, 0, "%s: %m", store_path);
		if (fd >= 0) {
			unlink(draft);
			close(fd);
		}
		fd = -1;
	}
	free(draft);
	return fd;
}

int pd_store_save(const char *name, struct pd_str contents, struct pd_error *err)
{
	char *path;
	int fd;

	if (check_store(true, err) < 0)
		return -1;
	path = pd_format("%s/%s", store_path, name);
	fd = add_entry(path, contents, err);
	free(path);
	return fd < 0 ? -1 : close(fd);
}

int pd_store_create(const char *name, char **path, struct pd_error *err)
{
	if (check_store(true, err) < 0)
		return -1;
	*path = pd_format("%s/%s", store_path, name);
	return add_entry(*path, PD_STR(""), err);
}
