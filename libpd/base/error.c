#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void pd_error_set(struct pd_error *err, int code, const char *format, ...)
{
	struct pd_error fresh = { .code = code };
	int saved = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(fresh.text, sizeof(fresh.text), format, args);
	va_end(args);
	*err = fresh;
	errno = saved;
}
