#include "jit/open.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

static bool is_trusted(uid_t owner, uid_t process_uid)
{
	return !owner || owner == geteuid() || owner == process_uid;
}

int pd_jit_open(const char *path, uid_t process_uid, bool force, struct pd_error *err)
{
	struct stat file, link;
	int fd = pd_open_regular(path, &file), cause = errno;
	uid_t owner;

	if (fd < 0) {
		pd_error_set(err, 0, "%s: %s", path,
			     cause == EINVAL ? "not a regular file" : strerror(cause));
		errno = cause;
		return -1;
	}
	owner = file.st_uid;
	if (is_trusted(owner, process_uid) && !lstat(path, &link))
		owner = link.st_uid;
	if (!force && !is_trusted(owner, process_uid)) {
		pd_error_set(err, 0,
			     "%s: belongs to user %u, who may have forged it; --force accepts it",
			     path, owner);
		cause = EPERM;
	} else if (file.st_size > PD_LARGEST_JIT_FILE) {
		pd_error_set(err, 0, "%s: larger than the limit of %d MB", path,
			     PD_LARGEST_JIT_FILE >> 20);
		cause = EFBIG;
	} else {
		return fd;
	}
	close(fd);
	errno = cause;
	return -1;
}
