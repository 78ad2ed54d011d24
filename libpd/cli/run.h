/* Run another program, with no shell, and take what it prints. */
#ifndef PD_CLI_RUN_H
#define PD_CLI_RUN_H

#include "base/buf.h"
#include "base/error.h"

enum {
	PD_RUN_MAX_BYTES = 256 << 20
};

/* A descriptor of a file in memory that holds these bytes; or -1. */
int pd_memory_file(struct pd_str bytes, struct pd_error *err);

/* The path of one of pd's commands that was installed or built beside this one. If it is not there,
 * its bare name, for a search of PATH. The caller frees it. */
char *pd_command_path(const char *name);

/* argv[0] is looked for in PATH unless it has a slash. `input` becomes its standard input and is
 * closed here. The buffers get standard output and standard error.
 * Returns the exit status, or -1 if the program could not start, was killed or printed too much. */
int pd_run(const char *const *argv, int input, struct pd_buf *output, struct pd_buf *messages,
	   struct pd_error *err);

#endif
