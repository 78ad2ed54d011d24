/* How libpd tells its caller what went wrong. Messages read "WHERE: what is wrong; what to do",
 * without the command's name or a newline. */
#ifndef PD_BASE_ERROR_H
#define PD_BASE_ERROR_H

#include "base/alloc.h"

struct pd_error {
	char text[1024];
};

void pd_error_set(struct pd_error *err, const char *format, ...) PD_PRINTF(2);

/* Set the message and give -1, for "return pd_fail(...)". %m works. */
#define pd_fail(err, ...) (pd_error_set(err, __VA_ARGS__), -1)

/* Takes a fault that does not stop the work. Commands pass pd_warn. */
typedef void (*pd_warn_fn)(const char *format, ...) PD_PRINTF(1);

#endif
