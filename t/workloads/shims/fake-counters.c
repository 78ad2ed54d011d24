/* Preloaded, this stands in for hardware counters. $FAKE_COUNTS holds "COUNT/ENABLED/RUNNING" for
 * each event, in the order of opening. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_next_counter(void)
{
	static const char *rest;
	uint64_t reading[3];
	int fd, used;

	if (!rest)
		rest = getenv("FAKE_COUNTS");
	if (!rest || sscanf(rest, "%" SCNu64 "/%" SCNu64 "/%" SCNu64 "%n", &reading[0], &reading[1],
			    &reading[2], &used) != 3)
		abort();
	rest += used;
	fd = memfd_create("counter", MFD_CLOEXEC);
	return pwrite(fd, reading, sizeof(reading), 0) < 0 ? -1 : fd;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	long word[6];
	va_list args;

	if (number == SYS_perf_event_open)
		return open_next_counter();
	va_start(args, number);
	for (int i = 0; i < 6; i++)
		word[i] = va_arg(args, long);
	va_end(args);
	return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
}
