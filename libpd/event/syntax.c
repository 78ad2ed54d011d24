#include "event/syntax.h"

bool pd_are_modifiers(struct pd_str letters)
{
	for (size_t i = 0; i < letters.len; i++)
		if (!strchr(PD_MODIFIERS, letters.ptr[i]))
			return false;
	return letters.len > 0;
}

enum pd_event_form pd_event_form_of(struct pd_str text)
{
	static const char *const probes[] = {
		"uprobe:", "uretprobe:", "usdt:", "kprobe:", "kretprobe:",
	};

	for (size_t i = 0; i < PD_COUNT(probes); i++)
		if (pd_str_starts(text, probes[i]))
			return PD_FORM_PROBE;
	return pd_str_starts(text, "mem:") ? PD_FORM_BREAKPOINT : PD_FORM_NAMED;
}

/* Up to the comma or brace that ends it. Those between a named event's slashes do not, and neither
 * do those in a probe's parentheses or in the braces of a name such as main::{lambda#1}. */
static struct pd_str take_event(struct pd_str *rest, enum pd_event_form form)
{
	struct pd_str text = { rest->ptr, 0 };
	size_t depth = 0;

	for (; text.len < rest->len; text.len++) {
		char byte = text.ptr[text.len];

		if (!depth && (byte == ',' || byte == '}'))
			break;
		if (form == PD_FORM_NAMED && byte == '/')
			depth = !depth;
		else if (form == PD_FORM_PROBE && (byte == '(' || byte == '{'))
			depth++;
		else if (form == PD_FORM_PROBE && depth && (byte == ')' || byte == '}'))
			depth--;
	}
	*rest = pd_str_between(text.ptr + text.len, rest->ptr + rest->len);
	return pd_str_trim(text);
}

/* In "a:b" the second part is modifiers if it can be, and else the name of a tracepoint. */
static int split_named(struct pd_event_text *event, struct pd_error *err)
{
	struct pd_str rest = event->whole;
	const char *colon;

	pd_str_split(&rest, '/', &event->name);
	if (rest.ptr) {
		pd_str_split(&rest, '/', &event->terms);
		if (!rest.ptr)
			return pd_fail(err, "%.*s: the terms lack their closing slash",
				       PD_STR_ARG(event->whole));
		pd_str_skip(&rest, ":");
		event->modifiers = rest;
		return 0;
	}
	colon = memrchr(event->name.ptr, ':', event->name.len);
	if (!colon)
		return 0;
	rest = pd_str_between(colon + 1, event->name.ptr + event->name.len);
	if (pd_are_modifiers(rest) || colon != memchr(event->name.ptr, ':', event->name.len)) {
		event->modifiers = rest;
		event->name = pd_str_between(event->name.ptr, colon);
	}
	return 0;
}

static int take_member(struct pd_str *rest, struct pd_group_text *group, struct pd_error *err)
{
	struct pd_event_text event = { 0 };

	*rest = pd_str_trim(*rest);
	if (pd_str_starts(*rest, "{"))
		return pd_fail(err, "a group cannot hold a group");
	event.form = pd_event_form_of(*rest);
	event.whole = event.name = take_event(rest, event.form);
	if (!event.whole.len)
		return pd_fail(err, "an event's name is missing; see pd-list");
	if (event.form == PD_FORM_NAMED && split_named(&event, err) < 0)
		return -1;
	pd_vec_push(&group->members, event);
	return 0;
}

static int take_braces(struct pd_str *rest, struct pd_group_text *group, struct pd_error *err)
{
	do {
		if (take_member(rest, group, err) < 0)
			return -1;
	} while (pd_str_skip(rest, ","));
	if (!pd_str_skip(rest, "}"))
		return pd_fail(err, "a group lacks its closing brace");
	if (pd_str_skip(rest, ":"))
		group->modifiers = take_event(rest, PD_FORM_NAMED);
	*rest = pd_str_trim(*rest);
	return 0;
}

int pd_take_group(struct pd_str *rest, struct pd_group_text *group, struct pd_error *err)
{
	group->members.count = 0;
	group->modifiers = PD_STR("");
	*rest = pd_str_trim(*rest);
	group->braced = pd_str_skip(rest, "{");
	if ((group->braced ? take_braces(rest, group, err) : take_member(rest, group, err)) < 0)
		return -1;
	if (!rest->len)
		rest->ptr = NULL;
	else if (!pd_str_skip(rest, ","))
		return pd_fail(err, "expected a comma before '%.*s'", PD_STR_ARG(*rest));
	return 0;
}
