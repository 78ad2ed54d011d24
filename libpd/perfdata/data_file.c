#include "perfdata/data_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

enum {
	READ_BYTES = 256 * 1024,
	FORGET_BYTES = 2 << 20, /* a multiple of every page size */
};

void pd_data_file_borrow(struct pd_data_file *source, struct pd_str bytes, const char *name)
{
	*source = (struct pd_data_file){ .name = pd_strdup(name), .bytes = bytes };
}

static int map_whole(struct pd_data_file *source, int fd, size_t size, struct pd_error *err)
{
	source->mapped = pd_map_file(fd, size, source->name, err);
	if (!source->mapped)
		return -1;
	source->bytes = (struct pd_str){ source->mapped->start, size };
	source->streamed = false;
	return 0;
}

int pd_data_file_open(struct pd_data_file *source, int fd, const char *name, struct pd_error *err)
{
	struct stat status;

	pd_data_file_borrow(source, PD_STR(""), name);
	if (fstat(fd, &status) < 0)
		return pd_fail(err, "%s: %m", name);
	if (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0)
		return status.st_size ? map_whole(source, fd, status.st_size, err) : 0;
	source->streamed = true;
	source->fd = fd;
	pd_widen_pipe(fd);
	return 0;
}

void pd_data_file_fill(struct pd_data_file *source, size_t wanted)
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
			source->flush(source->output);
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

bool pd_data_file_skip(struct pd_data_file *source, uint64_t count)
{
	while (count) {
		size_t available = pd_data_file_peek(source, 1).len;

		if (!available)
			return false;
		available = PD_MIN(available, count);
		source->position += available;
		count -= available;
	}
	return true;
}

static int copy_rest(struct pd_data_file *source, int fd, struct pd_error *err)
{
	for (struct pd_str bytes; (bytes = pd_data_file_peek(source, 1)).len;
	     source->position += bytes.len)
		if (pd_write_all(fd, bytes.ptr, bytes.len) < 0)
			return pd_temporary_file_failure(err);
	errno = source->read_error;
	return errno ? pd_fail(err, "%s: %m", source->name) : 0;
}

int pd_data_file_spool(struct pd_data_file *source, struct pd_error *err)
{
	int fd = pd_temporary_file(err), result;

	if (fd < 0)
		return -1;
	result = copy_rest(source, fd, err);
	if (!result)
		result = map_whole(source, fd, pd_data_file_offset(source), err);
	source->consumed = source->position = 0;
	close(fd);
	return result;
}

void pd_data_file_forget_below(struct pd_data_file *source, size_t position)
{
	position -= position % FORGET_BYTES;
	if (!source->mapped || position <= source->forgotten)
		return;
	madvise((char *)source->bytes.ptr + source->forgotten, position - source->forgotten,
		MADV_DONTNEED);
	source->forgotten = position;
}

void pd_data_file_forget_all(struct pd_data_file *source)
{
	if (source->mapped)
		madvise((char *)source->bytes.ptr, source->bytes.len, MADV_DONTNEED);
}

void pd_data_file_close(struct pd_data_file *source)
{
	pd_unmap(source->mapped);
	pd_buf_release(&source->buffer);
	free(source->name);
}
