#include "perfdata/source.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/spool.h"
#include "cli/output.h"

enum {
	READ_BYTES = 256 * 1024,
	FORGET_BYTES = 2 << 20, /* a multiple of every page size */
};

void pd_source_borrow(struct pd_source *source, struct pd_str bytes, const char *name)
{
	*source = (struct pd_source){ .name = pd_strdup(name), .bytes = bytes };
}

static int map_whole(struct pd_source *source, int fd, size_t size, struct pd_error *err)
{
	void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (bytes == MAP_FAILED)
		return pd_fail(err, "%s: cannot map its %zu bytes: %m", source->name, size);
	source->bytes = (struct pd_str){ bytes, size };
	source->mapped = true;
	source->streamed = false;
	return 0;
}

int pd_source_open(struct pd_source *source, int fd, const char *name, struct pd_error *err)
{
	struct stat status;

	pd_source_borrow(source, PD_STR(""), name);
	if (fstat(fd, &status) < 0)
		return pd_fail(err, "%s: %m", name);
	if (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0)
		return status.st_size ? map_whole(source, fd, status.st_size, err) : 0;
	source->streamed = true;
	source->fd = fd;
	pd_widen_pipe(fd);
	return 0;
}

void pd_source_fill(struct pd_source *source, size_t wanted)
{
	struct pd_buf *buffer = &source->buffer;

	if (source->position) {
		buffer->len -= source->position;
		memmove(buffer->ptr, buffer->ptr + source->position, buffer->len);
		source->consumed += source->position;
		source->position = 0;
	}
	while (buffer->len < wanted && !source->read_error) {
		ssize_t got;

		if (source->output)
			pd_flush(source->output);
		got = read(source->fd, pd_buf_room(buffer, READ_BYTES), READ_BYTES);
		if (!got)
			break;
		if (got > 0)
			buffer->len += got;
		else if (errno != EINTR)
			source->read_error = errno;
	}
	source->bytes = pd_buf_str(buffer);
}

bool pd_source_skip(struct pd_source *source, uint64_t count)
{
	while (count) {
		size_t available = pd_source_peek(source, 1).len;

		if (!available)
			return false;
		available = PD_MIN(available, count);
		source->position += available;
		count -= available;
	}
	return true;
}

static int copy_rest(struct pd_source *source, int fd, struct pd_error *err)
{
	for (struct pd_str bytes; (bytes = pd_source_peek(source, 1)).len;
	     source->position += bytes.len)
		if (pd_write_all(fd, bytes.ptr, bytes.len) < 0)
			return pd_spool_failure(err);
	errno = source->read_error;
	return errno ? pd_fail(err, "%s: %m", source->name) : 0;
}

int pd_source_spool(struct pd_source *source, struct pd_error *err)
{
	int fd = pd_spool_create(err), result;

	if (fd < 0)
		return -1;
	result = copy_rest(source, fd, err);
	if (!result)
		result = map_whole(source, fd, pd_source_offset(source), err);
	source->consumed = source->position = 0;
	close(fd);
	return result;
}

void pd_source_forget_below(struct pd_source *source, size_t position)
{
	position -= position % FORGET_BYTES;
	if (!source->mapped || position <= source->forgotten)
		return;
	madvise((char *)source->bytes.ptr + source->forgotten, position - source->forgotten,
		MADV_DONTNEED);
	source->forgotten = position;
}

void pd_source_forget_all(struct pd_source *source)
{
	if (source->mapped)
		madvise((char *)source->bytes.ptr, source->bytes.len, MADV_DONTNEED);
}

void pd_source_close(struct pd_source *source)
{
	if (source->mapped)
		munmap((char *)source->bytes.ptr, source->bytes.len);
	pd_buf_release(&source->buffer);
	free(source->name);
}
