/* The first line of a sample in perf script text:
 *
 *	COMM [PID/]TID [CPU] MISC DATE TIME: PERIOD EVENT: REST
 *
 * perf's -F may leave out any part, and the command may hold any text. Where the words alone leave
 * a doubt, the widths to which perf pads its columns settle it. */
#ifndef PD_TEXT_SCRIPT_HEADER_H
#define PD_TEXT_SCRIPT_HEADER_H

#include "base/str.h"

enum {
	PD_MAX_COMM_BYTES = 15 /* the kernel's limit */
};

/* Parts that the line lacks are empty. `rest` keeps the blanks before it. */
struct pd_script_header {
	struct pd_str comm, pid, tid, cpu, time, period, event, rest;
};

/* The line keeps the blanks at its ends. True if it has a time, or an event in the right place,
 * which tell it from any other line. If not, the header holds the best reading all the same. */
bool pd_script_header_parse(struct pd_str line, struct pd_script_header *header);

#endif
