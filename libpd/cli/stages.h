/* Runs pd-decode and pd-symbolize in front of a command whose input still needs them, as tar runs
 * gzip. They are found beside the command and share its standard error. Only cli/input.h uses this.
 */
#ifndef PD_CLI_STAGES_H
#define PD_CLI_STAGES_H

#include <sys/types.h>

#include "cli/options.h"
#include "text/lines.h"

struct pd_stage_request {
	const struct pd_arguments *decode, *symbolize; /* NULL leaves that stage out */
	/* The first stage opens this path. If it is NULL, that stage is fed the prefix and then
	 * what is left of the lines. */
	const char *path;
	struct pd_str prefix;
	struct pd_lines *lines;
};

/* All zeroes is none. */
struct pd_stages {
	struct pd_stage {
		const char *name; /* NULL for the process that feeds the first */
		pid_t pid;
	} all[3];
	size_t count;
};

/* Returns the descriptor of the last stage's output, or -1. Either way, call pd_stages_finish. */
int pd_stages_start(struct pd_stages *stages, const struct pd_stage_request *request,
		    struct pd_error *err);

/* Wait for them, after stopping them if their output was not read to its end. False if one failed
 * by itself, of which the user has then been told. */
bool pd_stages_finish(struct pd_stages *stages, bool stop);

#endif
