/* Messages, standard output and signals, as every command treats them. */
#ifndef PD_CLI_OUTPUT_H
#define PD_CLI_OUTPUT_H

#include "base/buf.h"

enum {
	PD_EXIT_DONE = 0,
	PD_EXIT_NO = 1,
	PD_EXIT_TROUBLE = 2
};

/* One line on standard error, after the command's name. Control bytes are made harmless, so the
 * arguments may come from a profile. %m works. pd_die then exits with status 2. */
void pd_warn(const char *format, ...) PD_PRINTF(1);
void pd_die(const char *format, ...) PD_PRINTF(1) __attribute__((noreturn));

/* Write the buffer to standard output, past stdio, and empty it. A failed write ends the command;
 * a closed pipe does so quietly. */
void pd_flush(struct pd_buf *out);

/* From now on, if standard output is a terminal, pd_flush makes what it writes printable. This is
 * for commands that pass names on as they are. */
void pd_protect_terminal(void);

/* Call after each line: flushes once enough has gathered. */
static inline void pd_flush_if_full(struct pd_buf *out)
{
	if (out->len >= 128 * 1024)
		pd_flush(out);
}

/* 0, or 2 with a message if any write through stdio failed. */
int pd_close_stdout(void);

/* If the descriptor is a pipe, outlive the first Ctrl-C: it ends the recorder, and this command
 * then finishes at the end of its input. A second one kills. */
void pd_outlive_interrupt(int input_fd);

#endif
