/* Files that a recording names, or that the kernel provides. */
#ifndef PD_BASE_FILE_H
#define PD_BASE_FILE_H

#include <sys/stat.h>

#include "base/buf.h"
#include "base/error.h"

/* Open a regular file for reading and fill *status, unless that is NULL. A FIFO or a device is
 * never opened, as that alone can block or act. Returns -1 with errno set: EINVAL for those. */
int pd_open_regular(const char *path, struct stat *status);

/* Replace the buffer's contents with those of a regular file, such as one in /proc, and put a NUL
 * after them. Returns 0, or -1 with errno set: EFBIG past the limit. */
int pd_read_file(const char *path, size_t limit, struct pd_buf *contents);

/* Write all the bytes, across interruptions. Returns 0, or -1 with errno set. */
int pd_write_all(int fd, const void *bytes, size_t len);

/* A descriptor of a new file with no name, in $TMPDIR; or -1. */
int pd_temporary_file(struct pd_error *err);
/* Describe errno as a failure to write such a file, and give -1. */
int pd_temporary_file_failure(struct pd_error *err);

/* Close this descriptor and all above it, in a process of one thread. */
void pd_close_from(int first);

/* If the descriptor is a pipe, enlarge it as far as is allowed, so that its ends switch less. */
void pd_widen_pipe(int fd);

#endif
