#include "cmd/decode/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/output.h"

enum {
	QUIET_MILLISECONDS = 1000,
	REFRESH_MILLISECONDS = 200
};

/* There is one terminal, however many things are read. */
static struct {
	uint64_t due; /* in milliseconds; 0 before the first call */
	bool showing;
} line;

static uint64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * UINT64_C(1000) + now.tv_nsec / 1000000;
}

void progress_show(const char *activity, uint64_t done, uint64_t total)
{
	uint64_t now = milliseconds();

	if (!line.due)
		line.due = isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO)
				   ? now + QUIET_MILLISECONDS
				   : UINT64_MAX;
	if (now < line.due || !total)
		return;
	fprintf(stderr, "\rpd-decode: %s %.0f%%\033[K", activity,
		100 * (double)PD_MIN(done, total) / (double)total);
	line.due = now + REFRESH_MILLISECONDS;
	line.showing = true;
}

void progress_clear(void)
{
	if (line.showing)
		fputs("\r\033[K", stderr);
	line.showing = false;
}

void progress_warn(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	progress_clear();
	pd_warn("%s", text);
}
