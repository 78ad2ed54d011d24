/* The files of --switch-output and --last: their names, how many are kept, and the command that
 * is run on each. */
#ifndef PD_RECORD_SERIES_H
#define PD_RECORD_SERIES_H

#include "cmd/record/options.h"

struct series {
	const struct options *opt;
	PD_VEC(char *) kept; /* the oldest first */
	uint64_t last_stamp;
	int runner; /* a socket to the process that runs the command, or -1 */
};

/* It forks, so call it before any thread is started and before the workload is forked. */
void series_open(struct series *series, const struct options *opt);

/* Give a whole file its final name. Returns 0, or -1 with errno set. */
int series_add(struct series *series, const char *path);

/* If the recorder was killed while it wrote the file at this path, give that a name of its own. */
void series_save_leftover(const char *path);

/* Waits until the command has run on every file. */
void series_close(struct series *series);

#endif
