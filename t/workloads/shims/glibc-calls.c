/* The calls that only glibc has, for linking Debian's static libraries into a musl program. The
 * checked variants do not check. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/types.h>

/* NOLINTBEGIN: these are glibc's own names and contracts. */
#define WITH_ARGUMENTS(call)                                                                       \
	va_list args;                                                                              \
	int result;                                                                                \
	va_start(args, format);                                                                    \
	result = call;                                                                             \
	va_end(args);                                                                              \
	return result

int __vfprintf_chk(FILE *out, int level, const char *format, va_list args)
{
	return vfprintf(out, format, args);
}
int __vsnprintf_chk(char *out, size_t size, int level, size_t room, const char *format,
		    va_list args)
{
	return vsnprintf(out, size, format, args);
}
int __fprintf_chk(FILE *out, int level, const char *format, ...)
{
	WITH_ARGUMENTS(vfprintf(out, format, args));
}
int __snprintf_chk(char *out, size_t size, int level, size_t room, const char *format, ...)
{
	WITH_ARGUMENTS(vsnprintf(out, size, format, args));
}
int __sprintf_chk(char *out, int level, size_t room, const char *format, ...)
{
	WITH_ARGUMENTS(vsprintf(out, format, args));
}
void *__memcpy_chk(void *out, const void *in, size_t size, size_t room)
{
	return memcpy(out, in, size);
}
void *__memmove_chk(void *out, const void *in, size_t size, size_t room)
{
	return memmove(out, in, size);
}
void *__memset_chk(void *out, int byte, size_t size, size_t room)
{
	return memset(out, byte, size);
}
char *__stpcpy_chk(char *out, const char *in, size_t room)
{
	return stpcpy(out, in);
}
char *__strcpy_chk(char *out, const char *in, size_t room)
{
	return strcpy(out, in);
}
char *__strncpy_chk(char *out, const char *in, size_t size, size_t room)
{
	return strncpy(out, in, size);
}
char *__strcat_chk(char *out, const char *in, size_t room)
{
	return strcat(out, in);
}

void error(int status, int code, const char *format, ...)
{
	fprintf(stderr, "%s\n", format);
	if (status)
		exit(status);
}
/* NOLINTEND */

dev_t gnu_dev_makedev(unsigned high, unsigned low)
{
	return makedev(high, low);
}

unsigned gnu_dev_major(dev_t device)
{
	return major(device);
}

unsigned gnu_dev_minor(dev_t device)
{
	return minor(device);
}
