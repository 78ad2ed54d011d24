/* pd-record's command line. */
#ifndef PD_RECORD_OPTIONS_H
#define PD_RECORD_OPTIONS_H

#include "elf/search.h"
#include "sampling/plan.h"

struct options {
	struct pd_sampling sampling;
	char **workload; /* NULL if there is none */

	const char *output; /* NULL for the sample stream */
	bool compress;
	uint64_t max_output; /* 0 for no limit */
	struct pd_search search;
	bool no_runtimes, quiet, verbose;

	char **argv; /* the whole command line */
};

/* Exits on a mistake. */
void options_parse(struct options *opt, int argc, char **argv);

/* Whether the recording goes to standard output. */
bool options_use_stdout(const struct options *opt);

#endif
