/* The events of a text input, numbered in the order met. A hybrid CPU's twins
 * (cpu_core/cycles/ and cpu_atom/cycles/) share one id and the name "cycles". */
#ifndef PD_TEXT_EVENTS_H
#define PD_TEXT_EVENTS_H

#include "base/table.h"

struct pd_text_event {
	const char *name; /* escaped; "-" for input that names none, as folded text */
	const char *unit; /* from the header ("nanoseconds", "cycles", "events"), or NULL */
	uint64_t samples; /* read so far */
};

/* All zeroes is empty. Strings live until the release. */
struct pd_events {
	PD_VEC(struct pd_text_event) all;
	struct pd_strings names, spellings;
	PD_VEC(uint32_t) id_by_spelling;
	struct pd_arena units;
};

uint32_t pd_events_add(struct pd_events *events, struct pd_str spelling);
/* Add an event of the header. */
void pd_events_declare(struct pd_events *events, struct pd_str spelling, struct pd_str unit);
void pd_events_release(struct pd_events *events);

/* Whether a user who asks for `wanted` means the event with this spelling: they are equal, or
 * become so without a hybrid PMU's name or the modifiers ("cycles" means "cycles:u" too). */
bool pd_event_matches(struct pd_str spelling, const char *wanted);

#endif
