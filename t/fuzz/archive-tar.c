/* Any bytes as an archive: only recordings and the store's entries appear, and nothing outside. */
#include <assert.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "archive/unpack.h"
#include "base/file.h"

static void ignore(const char *format, ...)
{
	(void)format;
}

static int check_and_remove(const char *path, const struct stat *status, int kind,
			    struct FTW *place)
{
	const char *name = path + place->base;

	assert(place->level != 1 || !strcmp(name, "here") || !strcmp(name, "pd"));
	assert(kind != FTW_SL || (strstr(path, "/pd/") && pd_str_ends(pd_str(name), ".from")));
	assert(kind == FTW_SL || !(status->st_mode & 077));
	return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *top = pd_format("%s/pd-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	char *here = pd_format("%s/here", mkdtemp(top));
	int fd = memfd_create("archive", 0);
	struct pd_store store;
	struct pd_unpacker unpacker = { "archive", .store = &store, .warn = ignore };
	struct pd_error err;

	setenv("XDG_CACHE_HOME", top, 1);
	mkdir(here, 0700);
	unpacker.folder = open(here, O_RDONLY | O_DIRECTORY);
	pd_write_all(fd, data, size);
	lseek(fd, 0, SEEK_SET);
	if (pd_store_open(&store, true, &err) == 0)
		pd_unpack_archive(&unpacker, fd, &err);
	pd_store_close(&store);
	pd_buf_release(&unpacker.recordings);
	close(unpacker.folder);
	close(fd);
	nftw(top, check_and_remove, 8, FTW_DEPTH | FTW_PHYS);
	free(here);
	free(top);
	return 0;
}
