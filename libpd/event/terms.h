/* The two ways to adjust an event: terms between slashes, and modifier letters. */
#ifndef PD_EVENT_TERMS_H
#define PD_EVENT_TERMS_H

#include "event/event.h"
#include "event/pmu.h"

/* Apply "term[=value],...". With a PMU, its formats and named events are terms too. */
int pd_apply_terms(struct pd_event *event, const struct pd_pmu *pmu, struct pd_str terms,
		   struct pd_error *err);

int pd_apply_modifiers(struct pd_event *event, struct pd_str letters, struct pd_error *err);

#endif
