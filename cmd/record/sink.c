#include "cmd/record/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/output.h"
#include "perf/file.h"

enum {
	FAILURE_MARK = 1, /* as the offset of a section that is empty, and that no reader uses */
	MAX_IDLE_BUFFER = 16 << 20 /* one that a stall has swollen past this is freed */
};

void start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
	errno = pthread_create(thread, NULL, run, argument);
	if (errno)
		pd_die("cannot start a thread: %m; check ulimit -u and ulimit -v");
}

/* A device, a FIFO or one of the kernel's links to a descriptor is written to, never replaced. */
static bool is_conduit(const char *path)
{
	struct pd_str name = pd_str(path);
	struct stat status;

	return stat(path, &status) == 0 &&
	       (!S_ISREG(status.st_mode) || pd_str_starts(name, "/dev/fd/") ||
		pd_str_starts(name, "/dev/std") || pd_str_starts(name, "/proc/"));
}

static bool has_failure_mark(const char *path)
{
	struct pd_perf_file_header header = { 0 };
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	bool marked = fd >= 0 && read(fd, &header, sizeof(header)) == sizeof(header) &&
		      header.magic == PD_PERF_MAGIC && header.event_types.offset == FAILURE_MARK;

	if (fd >= 0)
		close(fd);
	return marked;
}

static void take_name(struct sink *sink)
{
	char *old = pd_format("%s.old", sink->name);
	struct stat status;
	bool keeps = sink->temporary && lstat(sink->name, &status) == 0 && status.st_size &&
		     !(has_failure_mark(sink->name) && lstat(old, &status) == 0);

	if ((keeps && rename(sink->name, old) < 0) ||
	    (sink->temporary && rename(sink->temporary, sink->name) < 0)) {
		const char *cause = strerror(errno);

		unlink(sink->temporary);
		pd_die("%s: cannot keep it as %s: %s", sink->name, old, cause);
	}
	free(old);
	free(sink->temporary);
	sink->temporary = NULL;
}

void sink_put_in_place(struct sink *sink)
{
	if (sink->series->opt->switches)
		series_save_leftover(sink->name);
	take_name(sink);
	sink->is_in_place = true;
}

static void open_temporary(struct sink *sink)
{
	sink->temporary = pd_format("%s.XXXXXX", sink->name);
	sink->fd = mkostemp(sink->temporary, O_CLOEXEC);
}

static void drop_temporary(struct sink *sink)
{
	if (sink->temporary && sink->fd >= 0)
		unlink(sink->temporary);
	free(sink->temporary);
	sink->temporary = NULL;
}

static void close_file(struct sink *sink)
{
	if (sink->fd >= 0 && close(sink->fd) < 0 && !sink->error)
		sink->error = errno;
	sink->fd = -1;
}

static void open_path(struct sink *sink, const struct options *opt)
{
	sink->name = opt->output;
	sink->is_own_file = !is_conduit(sink->name);
	if (sink->is_own_file)
		open_temporary(sink);
	else if (options_make_series(opt))
		pd_die("%s: --switch-output and --last need an ordinary file's name", sink->name);
	else
		sink->fd = open(sink->name, O_WRONLY | O_CLOEXEC | O_TRUNC);
	if (sink->fd < 0)
		pd_die("%s: %m", sink->name);
	/* That only showed that a file can be made there. */
	if (opt->last) {
		drop_temporary(sink);
		close_file(sink);
	}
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
	count = sink->written - sink->file_start - sink->data_offset;
	if (sink->is_own_file && pwrite(sink->fd, &count, sizeof(count),
					offsetof(struct pd_perf_file_header, data.size)) < 0)
		sink->error = errno;
}

static void swap(struct pd_buf *a, struct pd_buf *b)
{
	struct pd_buf was_a = *a;

	*a = *b;
	*b = was_a;
}

static void *run(void *argument)
{
	struct sink *sink = argument;
	struct pd_buf bytes = { 0 };

	do {
		if (bytes.capacity > MAX_IDLE_BUFFER && bytes.len < bytes.capacity / 8)
			pd_buf_release(&bytes);
		bytes.len = 0;
		pthread_mutex_lock(&sink->lock);
		while (!sink->waiting.len && !sink->draining)
			pthread_cond_wait(&sink->changed, &sink->lock);
		swap(&sink->waiting, &bytes);
		pthread_mutex_unlock(&sink->lock);
		if (bytes.len && !sink->error)
			write_out(sink, pd_buf_str(&bytes));
	} while (bytes.len);
	pd_buf_release(&bytes);
	pd_buf_release(&sink->waiting);
	return NULL;
}

void sink_open(struct sink *sink, const struct options *opt, struct series *series)
{
	*sink = (struct sink){ STDOUT_FILENO,
			       "standard output",
			       .is_text = !opt->output,
			       .series = series,
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .changed = PTHREAD_COND_INITIALIZER };
	if (opt->output && !options_use_stdout(opt))
		open_path(sink, opt);
	pd_widen_pipe(sink->fd);
}

void sink_start(struct sink *sink)
{
	sink->draining = false;
	sink->is_started = true;
	start_thread(&sink->thread, run, sink);
}

/* After a failure, what was written stays under the name that it has. */
void sink_end_file(struct sink *sink)
{
	if (!sink->is_in_place)
		return;
	if (!sink->error && fdatasync(sink->fd) < 0)
		sink->error = errno;
	close_file(sink);
	if (!sink->error && series_add(sink->series, sink->temporary ?: sink->name) < 0)
		sink->error = errno;
	if (sink->error)
		take_name(sink);
	drop_temporary(sink);
	sink->file_start = sink->given;
	sink->written = sink->file_start;
}

bool sink_begin_file(struct sink *sink)
{
	if (sink->error)
		return false;
	open_temporary(sink);
	if (sink->fd < 0) {
		sink->error = errno;
		return false;
	}
	if (sink->series->opt->switches)
		take_name(sink);
	sink_start(sink);
	return true;
}

void sink_give(struct sink *sink, struct pd_buf *bytes)
{
	if (!bytes->len)
		return;
	sink->given += bytes->len;
	pthread_mutex_lock(&sink->lock);
	if (sink->waiting.len)
		pd_buf_add_str(&sink->waiting, pd_buf_str(bytes));
	else
		swap(&sink->waiting, bytes);
	pthread_mutex_unlock(&sink->lock);
	pthread_cond_signal(&sink->changed);
	bytes->len = 0;
}

void sink_drain(struct sink *sink)
{
	pthread_mutex_lock(&sink->lock);
	sink->draining = true;
	pthread_mutex_unlock(&sink->lock);
	pthread_cond_signal(&sink->changed);
	pthread_join(sink->thread, NULL);
	sink->is_started = false;
}

void sink_write_at(struct sink *sink, struct pd_str bytes, uint64_t offset)
{
	if (!sink->error && (lseek(sink->fd, offset, SEEK_SET) < 0 ||
			     pd_write_all(sink->fd, bytes.ptr, bytes.len) < 0))
		sink->error = errno;
}

void sink_close(struct sink *sink, bool failed_at_once)
{
	uint64_t mark = FAILURE_MARK;

	if (!sink->temporary && sink->is_own_file && sink->fd >= 0 && failed_at_once)
		sink_write_at(sink, (struct pd_str){ (char *)&mark, sizeof(mark) },
			      offsetof(struct pd_perf_file_header, event_types.offset));
	drop_temporary(sink);
	close_file(sink);
	if (sink->error && sink->error != EPIPE)
		pd_warn("%s: %s; the recording was stopped, and what was written can be read",
			sink->name, strerror(sink->error));
}
