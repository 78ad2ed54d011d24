#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	SEGMENT_BYTES = 64 << 20
};

static const char *folder(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/tmp";
}

int pd_spool_failure(struct pd_error *err)
{
	return pd_fail(err, "cannot write a temporary file in %s: %m; set TMPDIR to another folder",
		       folder());
}

int pd_spool_create(struct pd_error *err)
{
	char *path = pd_format("%s/pd-decode.XXXXXX", folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		pd_spool_failure(err);
	else
		unlink(path);
	free(path);
	return fd;
}

static int add_segment(struct spool *spool, struct pd_error *err)
{
	int fd = pd_spool_create(err);
	void *segment = MAP_FAILED;

	if (fd < 0)
		return -1;
	/* A full disk must show here, not as a signal when a page is first written. */
	errno = posix_fallocate(fd, 0, SEGMENT_BYTES);
	if (!errno)
		segment = mmap(NULL, SEGMENT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (segment == MAP_FAILED)
		pd_spool_failure(err);
	else
		pd_vec_push(&spool->segments, segment);
	close(fd);
	return segment == MAP_FAILED ? -1 : 0;
}

const char *spool_add(struct spool *spool, struct pd_str record, struct pd_error *err)
{
	char *copy;

	if (!spool->segments.count || record.len > SEGMENT_BYTES - spool->used) {
		if (add_segment(spool, err) < 0)
			return NULL;
		spool->used = 0;
	}
	copy = spool->segments.items[spool->segments.count - 1] + spool->used;
	spool->used += record.len;
	return memcpy(copy, record.ptr, record.len);
}

void spool_forget(struct spool *spool)
{
	for (size_t i = 0; i < spool->segments.count; i++)
		madvise(spool->segments.items[i], SEGMENT_BYTES, MADV_DONTNEED);
}

void spool_release(struct spool *spool)
{
	for (size_t i = 0; i < spool->segments.count; i++)
		munmap(spool->segments.items[i], SEGMENT_BYTES);
	free(spool->segments.items);
}
