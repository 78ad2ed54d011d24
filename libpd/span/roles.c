#include "span/roles.h"

#include <fnmatch.h>

static const struct {
	const char *prefix;
	enum pd_side side;
	enum pd_span_kind kind;
} families[] = {
	{ "syscalls:sys_enter_", PD_BEGINS, PD_SPAN_SYSCALL },
	{ "syscalls:sys_exit_", PD_ENDS, PD_SPAN_SYSCALL },
	{ "raw_syscalls:sys_enter", PD_BEGINS, PD_SPAN_RAW_SYSCALL },
	{ "raw_syscalls:sys_exit", PD_ENDS, PD_SPAN_RAW_SYSCALL },
	{ "uprobe:", PD_BEGINS, PD_SPAN_UPROBE },
	{ "uretprobe:", PD_ENDS, PD_SPAN_UPROBE },
	{ "kprobe:", PD_BEGINS, PD_SPAN_KPROBE },
	{ "kretprobe:", PD_ENDS, PD_SPAN_KPROBE },
	/* perf probe's groups */
	{ "probe:", PD_BEGINS, PD_SPAN_KPROBE },
	{ "probe_", PD_BEGINS, PD_SPAN_UPROBE },
};

static struct pd_role usual_role(const char *event)
{
	for (size_t i = 0; i < PD_COUNT(families); i++) {
		struct pd_role role = { families[i].side, families[i].kind, pd_str(event) };

		if (!pd_str_skip(&role.name, families[i].prefix))
			continue;
		role.name.len = strcspn(role.name.ptr, "(");
		if (*event == 'p' && pd_str_ends(role.name, "__return")) {
			role.side = PD_ENDS;
			role.name.len -= strlen("__return");
		}
		return role;
	}
	return (struct pd_role){ .side = PD_NEITHER_SIDE };
}

static bool has_partner(const struct pd_events *events, struct pd_role role)
{
	for (size_t id = 0; id < events->all.count; id++) {
		struct pd_role other = usual_role(events->all.items[id].name);

		if (other.side != role.side && other.kind == role.kind &&
		    pd_str_equal(other.name, role.name))
			return true;
	}
	return false;
}

static bool is_among(const char *const *names, size_t count, const char *event)
{
	for (size_t i = 0; i < count; i++)
		if (pd_event_matches(pd_str(event), names[i]) ||
		    (strchr(names[i], '*') && !fnmatch(names[i], event, FNM_NOESCAPE)))
			return true;
	return false;
}

struct pd_role pd_role_of(const struct pd_span_events *chosen, const struct pd_events *events,
			  uint32_t id)
{
	const struct pd_text_event *event = &events->all.items[id];
	struct pd_role role = { PD_NEITHER_SIDE, PD_SPAN_CHOSEN, pd_str(event->name) };

	if (!chosen->begins.count) {
		role = usual_role(event->name);
		/* Only a header can tell that the other side was not recorded. */
		if (event->declared_unit && !has_partner(events, role))
			role.side = PD_NEITHER_SIDE;
	} else if (is_among(chosen->begins.items, chosen->begins.count, event->name)) {
		role.side = PD_BEGINS;
	} else if (is_among(chosen->ends.items, chosen->ends.count, event->name)) {
		role.side = PD_ENDS;
	}
	return role;
}
