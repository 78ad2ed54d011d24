/* Writes results in perf's layout, in that of its -x, or as a table. */
#ifndef PD_STAT_REPORT_H
#define PD_STAT_REPORT_H

#include "cmd/stat/results.h"

/* Zero what follows the gap. */
struct report {
	int fd;
	const char *separator; /* -x, or NULL */
	bool tsv;
	bool intervals, repeated;

	bool begun;
	size_t unit_width, name_width;
	struct pd_buf out;
};

/* The counts of an interval that ended `time` seconds after the start. */
void report_interval(struct report *report, const struct results *results, double time);
/* `subject` says what was counted. */
void report_totals(struct report *report, const struct results *results, const char *subject);

#endif
