/* The four things that pd-decode can print. Each reads what it needs of an open recording, writes
 * to standard output, and leaves the reader's own failure, if any, for the caller to report. */
#ifndef PD_DECODE_MODES_H
#define PD_DECODE_MODES_H

#include "elf/search.h"
#include "perfdata/reader.h"

/* False if records were left out, which it has said. */
bool print_samples(struct pd_perfdata *reader, const struct pd_search *search);
void print_header(struct pd_perfdata *reader);
void print_records(struct pd_perfdata *reader);
void print_stats(struct pd_perfdata *reader);

#endif
