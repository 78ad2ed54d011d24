/* Takes the text of an event list apart, without knowing what any name means. */
#ifndef PD_EVENT_SYNTAX_H
#define PD_EVENT_SYNTAX_H

#include "base/error.h"
#include "base/str.h"

#define PD_MODIFIERS "ukhIGHpPSDWe"

bool pd_are_modifiers(struct pd_str letters);

enum pd_event_form {
	PD_FORM_NAMED,	    /* NAME or SYSTEM:NAME, perhaps with terms */
	PD_FORM_BREAKPOINT, /* mem:... */
	PD_FORM_PROBE,	    /* uprobe:... and the like */
};

enum pd_event_form pd_event_form_of(struct pd_str text);

/* The strings point into the text that was split. */
struct pd_event_text {
	enum pd_event_form form;
	struct pd_str whole;
	struct pd_str name;  /* what precedes the terms or the modifiers; all of the other forms */
	struct pd_str terms; /* between the slashes; a null ptr if there are none */
	struct pd_str modifiers;
};

struct pd_group_text {
	PD_VEC(struct pd_event_text) members; /* one, if it has no braces */
	bool braced;
	struct pd_str modifiers;
};

/* Take the next event or {group} off *rest, whose ptr is NULL after the last. The group is reused;
 * free(group->members.items) releases it. */
int pd_take_group(struct pd_str *rest, struct pd_group_text *group, struct pd_error *err);

#endif
