/* Turns the text of one event into the events that it means on this machine. */
#ifndef PD_EVENT_RESOLVE_H
#define PD_EVENT_RESOLVE_H

#include "event/event.h"
#include "event/pmu.h"
#include "event/syntax.h"

/* Append one event, or several for a glob or a hybrid CPU. Their leaders are left to the caller, as
 * is removing what was appended before a failure. */
int pd_resolve_event(struct pd_event_list *list, const struct pd_pmus *pmus,
		     const struct pd_event_text *text, struct pd_str group_modifiers,
		     struct pd_error *err);

#endif
