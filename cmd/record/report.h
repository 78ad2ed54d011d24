/* What pd-record says on standard error: losses, and at a terminal its progress and a summary. */
#ifndef PD_RECORD_REPORT_H
#define PD_RECORD_REPORT_H

#include "cmd/record/worker.h"

struct report {
	const struct worker *worker;
	uint64_t start, seconds;
	bool at_terminal;
	int shown;	     /* the width of the progress on the screen */
	struct pd_cpus seen; /* online at some time */
};

void report_begin(struct report *report, const struct worker *worker);
/* Call it often; it acts once a second. */
void report_progress(struct report *report);
void report_hide_progress(struct report *report);
/* Once the worker has ended. */
void report_end(struct report *report);

#endif
