/* Picks the one event whose samples a command takes, because unlike events are never summed.
 * Only cli/input.h uses this. */
#ifndef PD_CLI_EVENT_CHOICE_H
#define PD_CLI_EVENT_CHOICE_H

#include "text/reader.h"

/* Zero it, then set `wanted`, which is NULL for the default. free(left_out.items) releases it. */
struct pd_event_choice {
	const char *wanted;
	const char *chosen;	   /* its name among the events */
	const char *twin;	   /* the same, with or without the ":u" that perf may add */
	PD_VEC(uint64_t) left_out; /* samples, by event id */
};

/* A sample of the twin gets the id of the chosen event. */
bool pd_event_choice_takes(struct pd_event_choice *choice, const struct pd_events *events,
			   struct pd_reader *reader, struct pd_sample *sample);

/* Tell the user which events were left out. False if none was. */
bool pd_event_choice_report(const struct pd_event_choice *choice, const struct pd_events *events,
			    uint64_t samples_taken);

#endif
