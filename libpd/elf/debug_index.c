#include "elf/debug_index.h"

#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"

enum {
	MAX_DEPTH = 32
};

struct indexed_file {
	struct pd_build_id id;
	char *path;
};

struct pd_debug_index {
	pthread_mutex_t lock;
	bool read;
	PD_VEC(struct indexed_file) files;
};

struct pd_debug_index *pd_debug_index_new(void)
{
	struct pd_debug_index *index = pd_alloc(1, sizeof(*index));

	pthread_mutex_init(&index->lock, NULL);
	return index;
}

/* Of compressed files only kernel modules are unpacked, as a folder may hold large archives. */
static void add_file(struct pd_debug_index *index, const char *path)
{
	struct pd_elf *file = NULL;
	struct pd_error ignored;
	char magic[SELFMAG] = "";
	struct stat status;
	int fd = pd_open_regular(path, &status);

	if (fd < 0)
		return;
	/* The size keeps out the files of /proc, which a read may consume. */
	if (status.st_size > SELFMAG && read(fd, magic, SELFMAG) == SELFMAG &&
	    (!memcmp(magic, ELFMAG, SELFMAG) || strstr(pd_str_basename(pd_str(path)).ptr, ".ko.")))
		file = pd_elf_from_fd(fd, path, &ignored);
	if (file && (file->build_id.len || file->header.e_type != ET_REL))
		pd_vec_push(&index->files,
			    (struct indexed_file){ file->build_id, pd_strdup(path) });
	pd_elf_close(file);
	close(fd);
}

/* In the order of names, so that the same folder gives the same result. */
static void add_folder(struct pd_debug_index *index, const char *folder, int depth)
{
	struct dirent **entries = NULL;
	int count = depth < MAX_DEPTH ? scandir(folder, &entries, NULL, alphasort) : 0;
	struct stat status;

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *path = pd_format("%s/%s", folder, name);

		if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
			add_file(index, path);
		else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
			 strcmp(name, ".git") != 0)
			add_folder(index, path, depth + 1);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

void pd_debug_index_find(const struct pd_search *search, const struct pd_build_id *id,
			 struct pd_places *places)
{
	struct pd_debug_index *index = search->debug_index;

	pthread_mutex_lock(&index->lock);
	for (size_t i = 0; !index->read && i < search->debug_dirs.count; i++)
		add_folder(index, search->debug_dirs.items[i], 0);
	index->read = true;
	pthread_mutex_unlock(&index->lock);
	for (size_t i = 0; i < index->files.count; i++) {
		const struct indexed_file *file = &index->files.items[i];

		if (file->id.len ? pd_build_id_equal(&file->id, id) : pd_build_id_is_digest(id))
			pd_places_add(places, "%s", file->path);
	}
}
