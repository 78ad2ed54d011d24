/* The four things that pd-decode can print. Each reads what it needs of an open recording, and
 * writes all that it can to standard output before it fails. */
#ifndef PD_DECODE_MODES_H
#define PD_DECODE_MODES_H

#include "elf/search.h"
#include "perfdata/reader.h"

enum merging {
	NO_MERGING,
	MERGE_ALL,
	MERGE_REPEATS
};

int print_samples(struct pd_perfdata *reader, const struct pd_search *search, enum merging merging,
		  struct pd_error *err);
int print_header(struct pd_perfdata *reader, struct pd_error *err);
int print_records(struct pd_perfdata *reader, struct pd_error *err);
int print_stats(struct pd_perfdata *reader, struct pd_error *err);

#endif
