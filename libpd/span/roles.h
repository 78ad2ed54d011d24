/* Which events begin a span, and which end one. */
#ifndef PD_SPAN_ROLES_H
#define PD_SPAN_ROLES_H

#include "text/events.h"

enum pd_side {
	PD_NEITHER_SIDE = 1,
	PD_BEGINS,
	PD_ENDS
};

enum pd_span_kind {
	PD_SPAN_CHOSEN,
	PD_SPAN_SYSCALL,
	PD_SPAN_RAW_SYSCALL, /* a field says which call it is */
	PD_SPAN_UPROBE,
	PD_SPAN_KPROBE
};

struct pd_role {
	enum pd_side side;
	enum pd_span_kind kind;
	struct pd_str name; /* escaped; of the call, or of the chosen event */
};

/* Event names, in which a star is any text. With no names, system calls and probes are paired. */
struct pd_span_events {
	PD_VEC(const char *) begins, ends;
};

/* The name lives as long as the events. */
struct pd_role pd_role_of(const struct pd_span_events *chosen, const struct pd_events *events,
			  uint32_t id);

#endif
