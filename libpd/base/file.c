#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
	READ_SIZE = 16384,
	PIPE_SIZE = 1 << 20
};

static int close_and_fail(int fd, int cause)
{
	if (fd >= 0)
		close(fd);
	errno = cause;
	return -1;
}

int pd_open_regular(const char *path, struct stat *status)
{
	struct stat own;
	int fd;

	if (!status)
		status = &own;
	if (stat(path, status) < 0)
		return -1;
	if (!S_ISREG(status->st_mode))
		return close_and_fail(-1, EINVAL);
	/* The path may have been swapped since the first look. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd >= 0 && (fstat(fd, status) < 0 || !S_ISREG(status->st_mode)))
		return close_and_fail(fd, EINVAL);
	return fd;
}

int pd_read_file(const char *path, size_t limit, struct pd_buf *contents)
{
	int fd = pd_open_regular(path, NULL);
	ssize_t got;

	contents->len = 0;
	if (fd < 0)
		return -1;
	while ((got = read(fd, pd_buf_room(contents, READ_SIZE), READ_SIZE))) {
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return close_and_fail(fd, errno);
		contents->len += (size_t)got;
		if (contents->len > limit)
			return close_and_fail(fd, EFBIG);
	}
	pd_buf_cstr(contents);
	close(fd);
	return 0;
}

int pd_write_all(int fd, const void *bytes, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t written = write(fd, (const char *)bytes + done, len - done);

		if (written < 0 && errno != EINTR)
			return -1;
		done += (size_t)PD_MAX(written, 0);
	}
	return 0;
}

static const char *temporary_folder(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/tmp";
}

int pd_temporary_file_failure(struct pd_error *err)
{
	return pd_fail_errno(
		err, "cannot write a temporary file in %s: %m; set TMPDIR to another folder",
		temporary_folder());
}

int pd_temporary_file(struct pd_error *err)
{
	char *path = pd_format("%s/pd.XXXXXX", temporary_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		pd_temporary_file_failure(err);
	else
		unlink(path);
	free(path);
	return fd;
}

void pd_close_from(int first)
{
	DIR *open_files = opendir("/proc/self/fd");
	uint64_t fd;

	if (!open_files)
		return;
	for (struct dirent *entry; (entry = readdir(open_files));)
		if (pd_str_to_u64(pd_str(entry->d_name), &fd) && (int)fd >= first &&
		    (int)fd != dirfd(open_files))
			close((int)fd);
	closedir(open_files);
}

void pd_widen_pipe(int fd)
{
	fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}
