#include "elf/store.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

#define DEFAULT_LIMIT (4ULL << 30)
#define ORIGIN ".from"
#define DRAFT "draft-"

enum {
	/* Other processes add files too, so the folder is looked at again after this share of it.
	 */
	SCANS_PER_FILL = 16,
	COPIED_BYTES = 4 << 20,
	MAX_DRAFT_SECONDS = 3600 /* an older one was left by a run that was killed */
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

int pd_store_open_once(struct pd_store *store, struct pd_error *err)
{
	if (store->opened.tv_sec)
		return 0;
	pd_store_close(store);
	return pd_store_open(store, true, err);
}

void pd_store_close(struct pd_store *store)
{
	free(store->path);
	*store = (struct pd_store){ 0 };
}

/* An entry's atime is its last use. */
static bool mark_used(const char *path)
{
	struct timespec times[2] = { [1].tv_nsec = UTIME_OMIT };

	clock_gettime(CLOCK_REALTIME, &times[0]);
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
	if (path && mark_used(path))
		return path;
	free(path);
	return NULL;
}

bool pd_store_has(const char *name, uint64_t size)
{
	char *path = pd_store_find(name);
	struct stat status;
	bool present = path && !stat(path, &status) && (uint64_t)status.st_size >= size;

	free(path);
	return present;
}

char *pd_store_source_name(const struct pd_build_id *id, const char *path)
{
	return pd_format("%s.%016" PRIx64 ".source", pd_build_id_hex(id).text,
			 (uint64_t)XXH3_64bits(path, strlen(path)));
}

static bool is_replaceable(const struct pd_store_entry *entry)
{
	struct pd_str origin = pd_str(entry->origin), name = pd_str(entry->name), hex;
	struct pd_build_id id, running;
	struct pd_error ignored;
	struct pd_elf *file;
	bool found;

	if (pd_str_is(origin, "[debuginfod]"))
		return true;
	if (!pd_str_split(&name, '.', &hex) || !pd_build_id_parse(hex, &id))
		return false;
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

	if (a->derived != b->derived)
		return b->derived - a->derived;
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
					    "", status.st_size, .used = status.st_atim });
	if (folder)
		closedir(folder);
	return list;
}

static bool is_derived(const struct pd_store *store, const struct pd_store_entry *entry)
{
	return pd_str_ends(pd_str(entry->name), PD_CACHE_ENDING) ||
	       (pd_str_starts(pd_str(entry->name), DRAFT) &&
		store->opened.tv_sec - entry->used.tv_sec > MAX_DRAFT_SECONDS);
}

/* Opening every origin takes long, so it is done only where originals may go. */
static void order(const struct pd_store *store, struct pd_store_list *list, bool with_originals)
{
	for (size_t i = 0; i < list->entries.count; i++) {
		struct pd_store_entry *entry = &list->entries.items[i];
		char *link = pd_format("%s/%s" ORIGIN, store->path, entry->name), origin[PATH_MAX];
		ssize_t len = with_originals ? readlink(link, origin, sizeof(origin)) : 0;

		free(link);
		entry->replaceable = entry->derived = is_derived(store, entry);
		if (len <= 0)
			continue;
		entry->origin = pd_arena_copy(&list->texts, origin, len);
		entry->replaceable =
			entry->derived ||
			(compare_times(&entry->used, &store->opened) < 0 && is_replaceable(entry));
	}
	if (list->entries.count)
		qsort(list->entries.items, list->entries.count, sizeof(*list->entries.items),
		      first_dropped_first);
}

struct pd_store_list pd_store_list(const struct pd_store *store)
{
	struct pd_store_list list = scan(store);

	order(store, &list, true);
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

/* Make room for an entry of so many bytes, if any. False if there is none to be had. */
static bool trim(struct pd_store *store, uint64_t bytes, bool with_originals)
{
	struct pd_store_list list = scan(store);
	uint64_t total = bytes, files = list.entries.count + !!bytes, fixed = bytes,
		 fixed_files = 1;

	for (size_t i = 0; i < list.entries.count; i++) {
		bool stays = !with_originals && !is_derived(store, &list.entries.items[i]);

		total += list.entries.items[i].size;
		fixed += stays ? list.entries.items[i].size : 0;
		fixed_files += stays;
	}
	if (fixed > store->limit || fixed_files > PD_STORE_MAX_FILES) {
		pd_store_list_release(&list);
		return false;
	}
	if (total > store->limit || files > PD_STORE_MAX_FILES)
		order(store, &list, with_originals);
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
	return true;
}

void pd_store_trim(struct pd_store *store)
{
	trim(store, 0, true);
}

int pd_store_begin(struct pd_store *store, const char *name, uint64_t size,
		   struct pd_store_draft *draft, struct pd_error *err)
{
	char *path;

	if ((size > store->bytes_left || !store->files_left) &&
	    !trim(store, size, !pd_str_ends(pd_str(name), PD_CACHE_ENDING)))
		return pd_fail_code(err, EFBIG,
				    "it is larger than the %" PRIu64
				    " MiB that %s may hold; raise PD_STORE_SIZE",
				    store->limit >> 20, store->path);
	store->bytes_left -= size;
	store->files_left--;
	path = pd_format("%s/" DRAFT "XXXXXX", store->path);
	draft->fd = mkostemp(path, O_CLOEXEC);
	if (draft->fd < 0) {
		pd_error_set(err, errno, "%s: %m", store->path);
		free(path);
		return -1;
	}
	draft->path = path;
	return 0;
}

void pd_store_abandon(struct pd_store_draft *draft)
{
	close(draft->fd);
	unlink(draft->path);
	free(draft->path);
}

int pd_store_commit(const struct pd_store *store, struct pd_store_draft *draft, const char *name,
		    const char *origin, struct pd_error *err)
{
	char *path = pd_format("%s/%s", store->path, name), *link = pd_format("%s" ORIGIN, path);
	int result =
		close(draft->fd) < 0 || !mark_used(draft->path) || rename(draft->path, path) < 0
			? pd_fail_errno(err, "%s: %m", path)
			: 0;

	unlink(result ? draft->path : link);
	if (!result)
		(void)!symlink(origin, link);
	free(draft->path);
	free(path);
	free(link);
	return result;
}

/* With a source, the contents are its bytes. The entry then gets its mtime, so that source files
 * can be compared with it. */
static int add_entry(struct pd_store *store, const char *name, struct pd_str contents,
		     const struct pd_elf *source, const char *origin, struct pd_error *err)
{
	struct pd_store_draft draft;
	int result = 0;

	if (pd_store_begin(store, name, contents.len, &draft, err) < 0)
		return -1;
	/* In parts, so that a large file is never all in the recorder's memory. */
	for (size_t at = 0; !result && at < contents.len; at += COPIED_BYTES) {
		if (pd_write_all(draft.fd, contents.ptr + at,
				 PD_MIN(contents.len - at, (size_t)COPIED_BYTES)) < 0)
			result = pd_fail_errno(err, "%s: %m", store->path);
		if (source)
			pd_elf_release_pages(source);
	}
	if (source && !pd_elf_intact(source))
		result = pd_fail(err, "it was overwritten first");
	if (result < 0) {
		pd_store_abandon(&draft);
		return -1;
	}
	if (source && source->status.st_ino)
		futimens(draft.fd,
			 (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, source->status.st_mtim });
	return pd_store_commit(store, &draft, name, origin, err);
}

int pd_store_save(struct pd_store *store, const char *name, struct pd_str contents,
		  const char *origin, struct pd_error *err)
{
	return add_entry(store, name, contents, NULL, origin, err);
}

int pd_store_save_file(struct pd_store *store, const char *name, const struct pd_elf *file,
		       const char *origin, struct pd_error *err)
{
	if (pd_store_has(name, file->size))
		return 0;
	return add_entry(store, name, (struct pd_str){ file->image, file->size }, file, origin,
			 err) < 0
		       ? -1
		       : 1;
}
