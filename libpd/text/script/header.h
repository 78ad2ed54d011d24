/* The first line of a sample in perf script text:
 *
 *	COMM [PID/]TID [CPU] TIME: PERIOD EVENT: REST
 *
 * perf's -F may leave out any part, and the command may hold blanks, digits and brackets. */
#ifndef PD_TEXT_SCRIPT_HEADER_H
#define PD_TEXT_SCRIPT_HEADER_H

#include "base/str.h"

/* Parts that the line lacks are empty. */
struct pd_script_header {
	struct pd_str comm, pid, tid, cpu, time, period, event, rest;
};

/* True if the line has a time or an event, which tell it from any other. If not, the header holds
 * the best reading all the same. */
bool pd_script_header_parse(struct pd_str line, struct pd_script_header *header);

#endif
