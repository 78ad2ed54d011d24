#include "elf/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "elf/store.h"

#define LIBRARY "libdebuginfod.so.1"

#ifdef PD_STATIC
#define CAN_LOAD false
#define load_library() NULL
#else
#define CAN_LOAD true
#define load_library() dlopen(LIBRARY, RTLD_NOW)
#endif

typedef int (*find_fn)(void *client, const unsigned char *id, int id_size, char **path);

struct pd_debuginfod {
	pthread_mutex_t lock;
	void *client;
	find_fn find_executable, find_debuginfo;
	/* The client's own cache has no bound on its size, so it exists only during a download. */
	char *cache;
	bool unreachable;
};

static int start(struct pd_debuginfod *servers, struct pd_error *err)
{
	const char *urls = getenv("DEBUGINFOD_URLS"), *temporary = getenv("TMPDIR");
	void *library, *(*begin)(void);

	if (!CAN_LOAD)
		return pd_fail(err, "--debuginfod: a static build cannot load " LIBRARY);
	if (!urls || !pd_str_trim(pd_str(urls)).len)
		return pd_fail(err, "--debuginfod: no server is named; set DEBUGINFOD_URLS");
	library = load_library();
	if (!library)
		return pd_fail(err, "--debuginfod: %s; install libdebuginfod", dlerror());
	servers->cache = pd_format("%s/pd-XXXXXX", temporary && *temporary ? temporary : "/tmp");
	if (!mkdtemp(servers->cache) || rmdir(servers->cache) < 0)
		return pd_fail_errno(err, "--debuginfod: %s: %m", servers->cache);
	setenv("DEBUGINFOD_CACHE_PATH", servers->cache, 1);
	begin = dlsym(library, "debuginfod_begin");
	servers->find_executable = dlsym(library, "debuginfod_find_executable");
	servers->find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	if (!begin || !servers->find_executable || !servers->find_debuginfo ||
	    !(servers->client = begin()))
		return pd_fail(err, "--debuginfod: " LIBRARY " does not start");
	return 0;
}

struct pd_debuginfod *pd_debuginfod_start(struct pd_error *err)
{
	struct pd_debuginfod *servers = pd_alloc(1, sizeof(*servers));

	pthread_mutex_init(&servers->lock, NULL);
	if (start(servers, err) == 0)
		return servers;
	free(servers->cache);
	free(servers);
	return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

/* Gives a descriptor, or a negative errno value. */
static int download(struct pd_debuginfod *servers, const struct pd_build_id *id, bool executable)
{
	find_fn find = executable ? servers->find_executable : servers->find_debuginfo;
	int fd;

	if (mkdir(servers->cache, 0700) < 0)
		return -errno;
	fd = find(servers->client, id->bytes, id->len, NULL);
	nftw(servers->cache, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	return fd;
}

static void save(const struct pd_elf *file, const struct pd_build_id *id, bool executable)
{
	char *name = pd_format("%s%s", pd_build_id_hex(id).text, executable ? "" : ".debug");
	struct pd_error ignored; /* the file can be fetched again */
	struct pd_store store;

	if (pd_store_open(&store, true, &ignored) == 0)
		pd_store_save_file(&store, name, file, file->path, &ignored);
	pd_store_close(&store);
	free(name);
}

struct pd_elf *pd_debuginfod_fetch(const struct pd_search *search, const struct pd_build_id *id,
				   const char *kind)
{
	struct pd_debuginfod *servers = search->debuginfod;
	bool executable = !strcmp(kind, "executable");
	struct pd_error ignored;
	struct pd_elf *file;
	int fd;

	if (!servers || !id->len)
		return NULL;
	pthread_mutex_lock(&servers->lock);
	fd = servers->unreachable ? -ENOENT : download(servers, id, executable);
	if (fd < 0 && fd != -ENOENT && fd != -EFBIG) {
		servers->unreachable = true;
		pd_search_warn(search, "cannot reach the servers in $DEBUGINFOD_URLS: %s",
			       strerror(-fd));
	}
	pthread_mutex_unlock(&servers->lock);
	if (fd < 0)
		return NULL;
	file = pd_elf_from_fd(fd, "[debuginfod]", &ignored);
	close(fd);
	if (file && !search->no_cache && pd_elf_is(file, id))
		save(file, id, executable);
	return file;
}
