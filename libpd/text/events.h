/* The events of a text input, numbered in the order met. A hybrid CPU's twins
 * (cpu_core/cycles/ and cpu_atom/cycles/) share one id and the name "cycles". */
#ifndef PD_TEXT_EVENTS_H
#define PD_TEXT_EVENTS_H

#include "base/error.h"
#include "base/table.h"
#include "text/weight.h"

struct pd_text_event {
	const char *name;  /* escaped; "-" for input that names none, as folded text */
	const char *title; /* the name as plain bytes; NULL for "-" */
	/* The header's ("nanoseconds", "cycles", "events"). With no header, the periods of the two
	 * clocks are nanoseconds, and any other unit is NULL: views call those numbers "weight". */
	const char *unit;
	const char *declared_unit; /* the header's, which --weight does not replace */
	bool is_clock;

	/* cli/input.h keeps these, for the samples that it has handed out. */
	bool folded; /* some were lines of folded text, so `samples` says nothing */
	bool has_periods, lacks_periods; /* some weighed more than 1; some had no period */
	uint64_t samples;
	pd_weight weight;
};

/* All zeroes is empty. Strings live until the release. */
struct pd_events {
	PD_VEC(struct pd_text_event) all;
	struct pd_strings names, spellings;
	PD_VEC(uint32_t) id_by_spelling;
	struct pd_arena texts;
};

uint32_t pd_events_add(struct pd_events *events, struct pd_str spelling);
/* Add an event of the header. Returns 0, or -1 if it already has another unit. */
int pd_events_declare(struct pd_events *events, struct pd_str spelling, struct pd_str unit,
		      struct pd_error *err);
void pd_events_release(struct pd_events *events);

/* The id of the first event that has samples. There must be one. */
uint32_t pd_events_first(const struct pd_events *events);

/* Whether it is spelled SUBSYSTEM:NAME. */
bool pd_event_is_tracepoint(struct pd_str spelling);

/* Whether a user who asks for `wanted` means the event with this spelling: they are equal, or
 * become so without a hybrid PMU's name or the modifiers ("cycles" means "cycles:u" too). */
bool pd_event_matches(struct pd_str spelling, const char *wanted);

#endif
