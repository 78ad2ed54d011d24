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
	uint64_t max_output;			 /* 0 for no limit */
	bool switches;				 /* --switch-output was given */
	uint64_t switch_size, switch_time, last; /* bytes and nanoseconds; 0 if not given */
	size_t max_files;			 /* 0 for no limit */
	const char *switch_command;
	struct pd_search search;
	bool no_runtimes, quiet, verbose;

	char **argv; /* the whole command line */
};

/* Exits on a mistake. */
void options_parse(struct options *opt, int argc, char **argv);

static inline bool options_make_series(const struct options *opt)
{
	return opt->switches || opt->last;
}

/* Whether the recording goes to standard output. */
bool options_use_stdout(const struct options *opt);

#endif
