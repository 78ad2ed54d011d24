#include "cmd/record/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/output.h"
#include "perf/file.h"

/* A device, a FIFO or one of the kernel's links to a descriptor is written to, never replaced. */
static bool is_conduit(const char *path)
{
	struct pd_str name = pd_str(path);
	struct stat status;

	return stat(path, &status) == 0 &&
	       (!S_ISREG(status.st_mode) || pd_str_starts(name, "/dev/fd/") ||
		pd_str_starts(name, "/dev/std") || pd_str_starts(name, "/proc/"));
}

static void set_aside(const char *path)
{
	struct stat status;
	char *old;

	if (lstat(path, &status) < 0)
		return;
	old = pd_format("%s.old", path);
	if (status.st_size ? rename(path, old) : unlink(path))
		pd_die("%s: cannot keep it as %s: %m", path, old);
	free(old);
}

static int open_path(struct sink *sink, const char *path)
{
	int fd;

	sink->is_own_file = !is_conduit(path);
	if (sink->is_own_file)
		set_aside(path);
	fd = open(path, O_WRONLY | O_CLOEXEC | (sink->is_own_file ? O_CREAT | O_EXCL : O_TRUNC),
		  0600);
	if (fd < 0)
		pd_die("%s: %m", path);
	return fd;
}

/* Half a line would read as a sample with a shorter stack. */
static void drop_torn_line(const struct sink *sink, struct pd_str attempted, off_t start)
{
	off_t end = lseek(sink->fd, 0, SEEK_CUR);
	const char *last;

	if (start < 0 || end <= start || (size_t)(end - start) > attempted.len)
		return;
	last = memrchr(attempted.ptr, '\n', end - start);
	if (ftruncate(sink->fd, start + (last ? last + 1 - attempted.ptr : 0)) < 0)
		pd_warn("%s: its last line is incomplete", sink->name);
}

/* Whoever shares the descriptor, the workload included, may have made it non-blocking. */
static int write_waiting(int fd, struct pd_str bytes)
{
	for (size_t done = 0; done < bytes.len;) {
		ssize_t written = write(fd, bytes.ptr + done, bytes.len - done);

		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

static void write_out(struct sink *sink, struct pd_str bytes)
{
	off_t start = sink->is_text ? lseek(sink->fd, 0, SEEK_CUR) : -1;
	uint64_t count;

	if (write_waiting(sink->fd, bytes) < 0) {
		sink->error = errno;
		drop_torn_line(sink, bytes, start);
		return;
	}
	sink->written += bytes.len;
	count = sink->written - sink->data_offset;
	if (sink->is_own_file && pwrite(sink->fd, &count, sizeof(count),
					offsetof(struct pd_perf_file_header, data.size)) < 0)
		sink->error = errno;
}

static void *run(void *argument)
{
	struct sink *sink = argument;
	struct pd_buf bytes = { 0 };

	while (handoff_take(&sink->queue, &bytes))
		if (!sink->error)
			write_out(sink, pd_buf_str(&bytes));
	pd_buf_release(&bytes);
	return NULL;
}

void sink_open(struct sink *sink, const struct options *opt)
{
	*sink = (struct sink){ STDOUT_FILENO, "standard output", .is_text = !opt->output,
			       .queue = HANDOFF_EMPTY };
	if (opt->output && !options_use_stdout(opt)) {
		sink->name = opt->output;
		sink->fd = open_path(sink, opt->output);
	}
	pd_widen_pipe(sink->fd);
}

void sink_start(struct sink *sink)
{
	handoff_start(&sink->thread, run, sink);
}

void sink_give(struct sink *sink, struct pd_buf *bytes)
{
	sink->given += bytes->len;
	handoff_give(&sink->queue, bytes);
}

void sink_drain(struct sink *sink)
{
	handoff_close(&sink->queue);
	pthread_join(sink->thread, NULL);
}

void sink_write_at(struct sink *sink, struct pd_str bytes, uint64_t offset)
{
	if (!sink->error && (lseek(sink->fd, offset, SEEK_SET) < 0 ||
			     pd_write_all(sink->fd, bytes.ptr, bytes.len) < 0))
		sink->error = errno;
}

bool sink_close(struct sink *sink)
{
	if (close(sink->fd) < 0 && !sink->error)
		sink->error = errno;
	if (sink->error && sink->error != EPIPE)
		pd_warn("%s: %s; the recording was stopped, and what was written can be read",
			sink->name, strerror(sink->error));
	return !sink->error;
}
