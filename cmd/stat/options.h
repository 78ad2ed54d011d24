/* pd-stat's command line. */
#ifndef PD_STAT_OPTIONS_H
#define PD_STAT_OPTIONS_H

#include "event/list.h"
#include "sampling/target.h"

struct options {
	struct pd_event_list events;
	size_t required; /* how many of them the user named; the rest are defaults */
	struct pd_target target;
	char **workload; /* NULL if there is none */
	uint64_t interval_milliseconds, repeats;
	const char *output, *separator;
	bool append, tsv, per_cpu, no_inherit, detailed;
};

/* Exits on a mistake. */
void parse_options(struct options *opt, int argc, char **argv);

#endif
