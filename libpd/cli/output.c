#include "cli/output.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bulk.h"
#include "base/display.h"
#include "base/file.h"

static void print_message(const char *format, va_list args)
{
	struct pd_buf line = { 0 };
	char text[4096];

	vsnprintf(text, sizeof(text), format, args);
	pd_buf_printf(&line, "%s: ", program_invocation_short_name);
	pd_add_printable(&line, pd_str(text));
	pd_buf_add_char(&line, '\n');
	pd_write_all(STDERR_FILENO, line.ptr, line.len);
	pd_buf_release(&line);
}

void pd_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
}

static bool is_dying;

/* LeakSanitizer asks this at exit. pd_die frees nothing, and its callers' pointers may be gone. */
#ifdef __SANITIZE_ADDRESS__
int __lsan_is_turned_off(void)
{
	return is_dying;
}
#endif

void pd_die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
	is_dying = true;
	exit(PD_EXIT_TROUBLE);
}

static int report_failed_write(void)
{
	if (errno != EPIPE)
		pd_warn("cannot write the output: %m");
	return PD_EXIT_TROUBLE;
}

/* Like stdout itself, these are the process's. */
static struct pd_bulk bulk;
static bool protect_terminal;

void pd_protect_terminal(void)
{
	protect_terminal = isatty(STDOUT_FILENO);
}

void pd_flush(struct pd_buf *out)
{
	if (protect_terminal) {
		struct pd_buf raw = *out;

		*out = (struct pd_buf){ 0 };
		pd_add_printable_lines(out, pd_buf_str(&raw));
		pd_buf_release(&raw);
	}
	if (pd_bulk_write(&bulk, STDOUT_FILENO, out->ptr, out->len) < 0)
		exit(report_failed_write());
	out->len = 0;
}

int pd_close_stdout(void)
{
	bool failed = ferror(stdout);

	return fclose(stdout) || failed ? report_failed_write() : PD_EXIT_DONE;
}

static void absorb_signal(int number)
{
	(void)number;
}

void pd_outlive_interrupt(int input_fd)
{
	struct sigaction once = { .sa_handler = absorb_signal,
				  .sa_flags = SA_RESETHAND | SA_RESTART };
	struct sigaction previous;
	struct stat status;

	if (fstat(input_fd, &status) < 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return;
	if (sigaction(SIGINT, NULL, &previous) == 0 && previous.sa_handler == SIG_DFL)
		sigaction(SIGINT, &once, NULL);
}
