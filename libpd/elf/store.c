#include "elf/store.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

#define DEFAULT_LIMIT (4ULL << 30)
#define ORIGIN ".from"

enum {
	/* Other processes add files too, so the folder is looked at again after this share of it.
	 */
	SCANS_PER_FILL = 16
};

bool pd_store_parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "KMGT";
	struct pd_str rest = pd_str_trim(pd_str(text)),
		      digits = { rest.ptr, strspn(rest.ptr, "0123456789") };
	const char *unit = rest.len > digits.len
				   ? strchr(units, toupper((unsigned char)rest.ptr[digits.len]))
				   : NULL;
	int shift = unit ? 10 * (int)(unit - units + 1) : 0;

	rest = pd_str_between(rest.ptr + digits.len + !!unit, rest.ptr + rest.len);
	if (!pd_str_to_u64(digits, bytes) || *bytes > (uint64_t)INT64_MAX >> shift ||
	    (rest.len && !pd_str_is(rest, "B") && !pd_str_is(rest, "iB")))
		return false;
	*bytes <<= shift;
	return true;
}

/* Whether a folder, or else the one that it would be made in, is not root's. */
static bool belongs_to_a_user(const char *folder)
{
	char *parent = pd_strndup(folder, pd_str_basename(pd_str(folder)).ptr - folder);
	struct stat status;
	bool found = !stat(folder, &status) || !stat(parent, &status);

	free(parent);
	return found && status.st_uid;
}

/* getpwuid would need libraries that a static build cannot load. */
static char *roots_cache(void)
{
	struct pd_buf users = { 0 };
	struct pd_str rest, line, field = { 0 };
	char *cache = NULL;

	pd_read_file("/etc/passwd", 16 << 20, &users);
	for (rest = pd_buf_str(&users); !cache && pd_str_split(&rest, '\n', &line);) {
		if (!pd_str_starts(line, "root:"))
			continue;
		for (int i = 0; i < 6; i++)
			pd_str_split(&line, ':', &field);
		cache = pd_format("%.*s/.cache", PD_STR_ARG(field));
	}
	pd_buf_release(&users);
	return cache;
}

/* Under "sudo -E", a folder that root made in the user's cache would lock the user out. */
static char *cache_home(void)
{
	const char *given = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	char *cache = given && *given ? pd_strdup(given)
		      : home && *home ? pd_format("%s/.cache", home)
				      : NULL;

	if (!cache || geteuid() || !belongs_to_a_user(cache))
		return cache;
	free(cache);
	return roots_cache();
}

/* No one else may have been able to put files in it. */
static int open_folder(struct pd_store *store, bool create, struct pd_error *err)
{
	char *cache = cache_home();
	struct stat status;

	*store = (struct pd_store){ .limit = DEFAULT_LIMIT };
	if (!cache)
		return pd_fail_code(err, ENOENT, "neither XDG_CACHE_HOME nor HOME is set");
	store->path = pd_format("%s/pd", cache);
	if (create)
		mkdir(cache, 0700);
	free(cache);
	if ((create && mkdir(store->path, 0700) < 0 && errno != EEXIST) ||
	    lstat(store->path, &status) < 0)
		return pd_fail_errno(err, "%s: %m", store->path);
	if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022)
		return pd_fail(err, "%s is not a private folder of this user", store->path);
	if (create && status.st_mode & 077 && chmod(store->path, 0700) < 0)
		return pd_fail_errno(err, "%s: %m", store->path);
	return 0;
}

int pd_store_open(struct pd_store *store, bool create, struct pd_error *err)
{
	const char *size = getenv("PD_STORE_SIZE");

	if (open_folder(store, create, err) < 0)
		return -1;
	if (size && *size && !pd_store_parse_size(size, &store->limit))
		return pd_fail(err, "PD_STORE_SIZE=%s: expected a size, such as 500M or 8G", size);
	clock_gettime(CLOCK_REALTIME, &store->opened);
	return 0;
}

void pd_store_close(struct pd_store *store)
{
	free(store->path);
	store->path = NULL;
}

/* An entry's atime is its last use. Its mtime is that of the original, given here once, so that
 * source files can be compared with it. */
static bool mark_used(const char *path, const struct pd_elf *original)
{
	struct timespec times[2] = { [1].tv_nsec = UTIME_OMIT };

	clock_gettime(CLOCK_REALTIME, &times[0]);
	if (original && original->status.st_ino)
		times[1] = original->status.st_mtim;
	return !utimensat(AT_FDCWD, path, times, 0) || !access(path, R_OK);
}

char *pd_store_find(const char *name)
{
	struct pd_error ignored;
	struct pd_store store;
	char *path = open_folder(&store, false, &ignored) < 0
			     ? NULL
			     : pd_format("%s/%s", store.path, name);

	pd_store_close(&store);
	if (path && mark_used(path, NULL))
		return path;
	free(path);
	return NULL;
}

static bool is_replaceable(const struct pd_store_entry *entry)
{
	struct pd_str origin = pd_str(entry->origin), name = pd_str(entry->name), hex;
	struct pd_build_id id, running;
	struct pd_error ignored;
	struct pd_elf *file;
	bool found;

	if (!pd_str_split(&name, '.', &hex) || !pd_build_id_parse(hex, &id) ||
	    pd_str_is(origin, "[debuginfod]"))
		return true;
	if (pd_str_is(origin, "[kernel]") || pd_str_skip(&origin, "[module:")) {
		running = pd_build_id_of_running(
			origin.ptr == entry->origin || !origin.len
				? PD_STR("")
				: (struct pd_str){ origin.ptr, origin.len - 1 });
		return pd_build_id_equal(&running, &id);
	}
	file = pd_str_is(origin, "[vdso]") ? pd_elf_vdso()
	       : *entry->origin == '/'	   ? pd_elf_open(entry->origin, &ignored)
					   : NULL;
	found = file && file->size == entry->size && pd_elf_is(file, &id);
	pd_elf_close(file);
	return found;
}

static int compare_times(const struct timespec *a, const struct timespec *b)
{
	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? -1 : 1;
	return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

static int first_dropped_first(const void *left, const void *right)
{
	const struct pd_store_entry *a = left, *b = right;

	if (a->replaceable != b->replaceable)
		return b->replaceable - a->replaceable;
	return compare_times(&a->used, &b->used) ?: strcmp(a->name, b->name);
}

/* Unordered, and without the origins, which take much longer. */
static struct pd_store_list scan(const struct pd_store *store)
{
	struct pd_store_list list = { 0 };
	DIR *folder = opendir(store->path);
	struct stat status;

	for (const struct dirent *found; folder && (found = readdir(folder));)
		if (found->d_type != DT_LNK &&
		    !fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode))
			pd_vec_push(&list.entries,
				    (struct pd_store_entry){
					    pd_arena_copy(&list.texts, found->d_name,
							  strlen(found->d_name)),
					    "", status.st_size, status.st_atim, false });
	if (folder)
		closedir(folder);
	return list;
}

static void order(const struct pd_store *store, struct pd_store_list *list)
{
	for (size_t i = 0; i < list->entries.count; i++) {
		struct pd_store_entry *entry = &list->entries.items[i];
		char *link = pd_format("%s/%s" ORIGIN, store->path, entry->name), origin[PATH_MAX];
		ssize_t len = readlink(link, origin, sizeof(origin));

		free(link);
		if (len <= 0)
			continue;
		entry->origin = pd_arena_copy(&list->texts, origin, len);
		entry->replaceable =
			compare_times(&entry->used, &store->opened) < 0 && is_replaceable(entry);
	}
	if (list->entries.count)
		qsort(list->entries.items, list->entries.count, sizeof(*list->entries.items),
		      first_dropped_first);
}

struct pd_store_list pd_store_list(const struct pd_store *store)
{
	struct pd_store_list list = scan(store);

	order(store, &list);
	return list;
}

void pd_store_list_release(struct pd_store_list *list)
{
	free(list->entries.items);
	pd_arena_release(&list->texts);
}

void pd_store_remove(const struct pd_store *store, const char *name)
{
	char *path = pd_format("%s/%s" ORIGIN, store->path, name);

	unlink(path);
	path[strlen(path) - strlen(ORIGIN)] = '\0';
	unlink(path);
	free(path);
}

void pd_store_trim(struct pd_store *store, uint64_t bytes)
{
	struct pd_store_list list = scan(store);
	uint64_t total = bytes, files = list.entries.count + !!bytes;

	for (size_t i = 0; i < list.entries.count; i++)
		total += list.entries.items[i].size;
	if (total > store->limit || files > PD_STORE_MAX_FILES)
		order(store, &list);
	for (size_t i = 0;
	     i < list.entries.count && (total > store->limit || files > PD_STORE_MAX_FILES);
	     i++, files--) {
		pd_store_remove(store, list.entries.items[i].name);
		total -= list.entries.items[i].size;
	}
	store->bytes_left = bytes + PD_MIN(store->limit - PD_MIN(total, store->limit),
					   store->limit / SCANS_PER_FILL);
	store->files_left = 1 + PD_MIN(PD_STORE_MAX_FILES - files,
				       (uint64_t)PD_STORE_MAX_FILES / SCANS_PER_FILL);
	pd_store_list_release(&list);
}

static int make_room(struct pd_store *store, uint64_t size, struct pd_error *err)
{
	if (size > store->limit)
		return pd_fail_code(err, EFBIG,
				    "it is larger than the %" PRIu64
				    " MiB that %s may hold; raise PD_STORE_SIZE",
				    store->limit >> 20, store->path);
	if (size > store->bytes_left || !store->files_left)
		pd_store_trim(store, size);
	store->bytes_left -= size;
	store->files_left--;
	return 0;
}

/* The contents are those of the source, unless that is NULL. */
static int add_entry(struct pd_store *store, const char *name, struct pd_str contents,
		     const struct pd_elf *source, const char *origin, struct pd_error *err)
{
	char *draft = pd_format("%s/draft-XXXXXX", store->path),
	     *path = pd_format("%s/%s", store->path, name);
	char *link = pd_format("%s" ORIGIN, path);
	int fd = mkostemp(draft, O_CLOEXEC), result = 0;

	if (fd < 0 || pd_write_all(fd, contents.ptr, contents.len) < 0)
		result = pd_fail_errno(err, "%s: %m", store->path);
	if (fd >= 0 && close(fd) < 0)
		result = pd_fail_errno(err, "%s: %m", store->path);
	if (source && !pd_elf_intact(source))
		result = pd_fail(err, "it was overwritten first");
	if (!result && (!mark_used(draft, source) || rename(draft, path) < 0))
		result = pd_fail_errno(err, "%s: %m", path);
	unlink(result ? draft : link);
	if (!result)
		(void)!symlink(origin, link);
	free(draft);
	free(path);
	free(link);
	return result;
}

int pd_store_save(struct pd_store *store, const char *name, struct pd_str contents,
		  const char *origin, struct pd_error *err)
{
	if (make_room(store, contents.len, err) < 0)
		return -1;
	return add_entry(store, name, contents, NULL, origin, err);
}

int pd_store_save_file(struct pd_store *store, const char *name, const struct pd_elf *file,
		       const char *origin, struct pd_error *err)
{
	char *path = pd_format("%s/%s", store->path, name);
	struct stat status;
	bool present = !stat(path, &status) && (size_t)status.st_size >= file->size &&
		       mark_used(path, NULL);

	free(path);
	if (present)
		return 0;
	if (make_room(store, file->size, err) < 0 ||
	    add_entry(store, name, (struct pd_str){ file->image, file->size }, file, origin, err) <
		    0)
		return -1;
	return 1;
}
