#include "elf/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "elf/store.h"

#define LIBRARY "libdebuginfod.so.1"
#define CACHE_VARIABLE "DEBUGINFOD_CACHE_PATH"

typedef int (*find_fn)(void *client, const unsigned char *id, int id_size, char **path);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *client;
static find_fn find_executable, find_debuginfo;
static _Atomic int fault;

int pd_debuginfod_start(struct pd_error *err)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	void *library, *(*begin)(void);

	if (client)
		return 0;
	if (!urls || !pd_str_trim(pd_str(urls)).len)
		return pd_fail(err, "--debuginfod: no server is named; set DEBUGINFOD_URLS");
	library = dlopen(LIBRARY, RTLD_NOW);
	if (!library)
		return pd_fail(err, "--debuginfod: %s; install libdebuginfod", dlerror());
	begin = dlsym(library, "debuginfod_begin");
	find_executable = dlsym(library, "debuginfod_find_executable");
	find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	if (!begin || !find_executable || !find_debuginfo || !(client = begin()))
		return pd_fail(err, "--debuginfod: " LIBRARY " does not start");
	return 0;
}

int pd_debuginfod_fault(void)
{
	return fault;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

/* The client's own cache has no bound on its size, so it gets a folder that is then removed. */
static int download(find_fn find, const struct pd_build_id *id)
{
	const char *temporary = getenv("TMPDIR");
	char *folder = pd_format("%s/pd-XXXXXX", temporary && *temporary ? temporary : "/tmp");
	int fd = -EIO;

	if (mkdtemp(folder)) {
		setenv(CACHE_VARIABLE, folder, 1);
		fd = find(client, id->bytes, id->len, NULL);
		nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	}
	free(folder);
	return fd;
}

static void save(const struct pd_elf *file, const struct pd_build_id *id, bool executable)
{
	char *name = pd_format("%s%s", pd_build_id_hex(id).text, executable ? "" : ".debug");
	struct pd_error ignored; /* the file can be fetched again */

	pd_store_save(name, (struct pd_str){ file->image, file->size }, &ignored);
	free(name);
}

struct pd_elf *pd_debuginfod_fetch(const struct pd_search *search, const struct pd_build_id *id,
				   bool executable)
{
	struct pd_elf *file;
	int fd;

	if (!search->debuginfod || !id->len)
		return NULL;
	pthread_mutex_lock(&lock);
	fd = fault ? -fault : download(executable ? find_executable : find_debuginfo, id);
	if (fd < 0 && fd != -ENOENT && fd != -EFBIG)
		fault = -fd;
	pthread_mutex_unlock(&lock);
	if (fd < 0)
		return NULL;
	file = pd_elf_from_fd(fd, "[debuginfod]");
	close(fd);
	if (file && !pd_elf_is(file, id)) {
		pd_elf_close(file);
		return NULL;
	}
	if (file && !search->no_cache)
		save(file, id, executable);
	return file;
}
