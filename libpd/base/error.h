/* How libpd tells its caller what went wrong. A function that can fail takes a struct pd_error
 * last, fills it, and returns -1 or NULL; an iterator returns 1, 0 at the end, or -1. A bool
 * answers a question, and is never a failure. Messages read "WHERE: what is wrong; what to do",
 * without the command's name or a newline. */
#ifndef PD_BASE_ERROR_H
#define PD_BASE_ERROR_H

#include <errno.h>

#include "base/alloc.h"

struct pd_error {
	int code; /* an errno value if the caller may act on the cause, else 0 */
	char text[1024];
};

/* The old text may be one of the arguments. %m works, and errno is left as it was. */
void pd_error_set(struct pd_error *err, int code, const char *format, ...) PD_PRINTF(3);

/* These give -1, for "return pd_fail(...)". */
#define pd_fail(err, ...) (pd_error_set(err, 0, __VA_ARGS__), -1)
#define pd_fail_code(err, code, ...) (pd_error_set(err, code, __VA_ARGS__), -1)
#define pd_fail_errno(err, ...) (pd_error_set(err, errno, __VA_ARGS__), -1)

/* Takes a fault that does not stop the work. Commands pass pd_warn. */
typedef void (*pd_warn_fn)(const char *format, ...) PD_PRINTF(1);

#endif
