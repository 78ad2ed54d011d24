#include "event/list.h"

#include "event/lease.h"
#include "event/resolve.h"

enum {
	MAX_EVENTS = 16384,
	MAX_TEXT_SIZE = 128 * 1024,
};

static char *copy_or_null(const char *text)
{
	return text ? pd_strdup(text) : NULL;
}

static void release_event(struct pd_event *event)
{
	free(event->name);
	free(event->cpus);
	free(event->filter);
	free(event->count_unit);
	free(event->tracepoint);
}

static void truncate_list(struct pd_event_list *list, size_t count)
{
	while (list->all.count > count)
		release_event(&list->all.items[--list->all.count]);
}

/* Append a copy of a member for the group of one PMU, which starts at `leader`. */
static void copy_member(struct pd_event_list *list, const struct pd_event *member, const char *cpus,
			size_t leader)
{
	struct pd_event copy = *member;

	copy.name = pd_strdup(member->name);
	copy.cpus = copy_or_null(cpus);
	copy.count_unit = copy_or_null(member->count_unit);
	copy.tracepoint = copy_or_null(member->tracepoint);
	copy.leader = leader;
	/* The kernel takes these from the leader alone. */
	if (list->all.count != leader)
		copy.attr.pinned = copy.attr.exclusive = 0;
	pd_vec_push(&list->all, copy);
}

static void add_group_for_pmu(struct pd_event_list *list, const struct pd_event_list *members,
			      const struct pd_event *bound)
{
	size_t leader = list->all.count;

	for (size_t i = 0; i < members->all.count; i++)
		if (!members->all.items[i].pmu || members->all.items[i].pmu == bound->pmu)
			copy_member(list, &members->all.items[i], bound->cpus, leader);
}

/* Make a group of the events from `first` on. The kernel's groups do not span PMUs, so on a hybrid
 * CPU there is one for each kind of core, and each gets the software members. */
static void form_groups(struct pd_event_list *list, size_t first)
{
	struct pd_event_list members = { 0 };

	for (size_t i = first; i < list->all.count; i++)
		pd_vec_push(&members.all, list->all.items[i]);
	list->all.count = first;
	for (size_t i = 0; i < members.all.count; i++) {
		uint32_t pmu = members.all.items[i].pmu;
		size_t earliest = 0;

		while (members.all.items[earliest].pmu != pmu)
			earliest++;
		if (pmu && earliest == i)
			add_group_for_pmu(list, &members, &members.all.items[i]);
	}
	if (list->all.count == first)
		add_group_for_pmu(list, &members, &(struct pd_event){ 0 });
	truncate_list(&members, 0);
	free(members.all.items);
}

static int add_group(struct pd_event_list *list, const struct pd_pmus *pmus,
		     const struct pd_group_text *group, struct pd_error *err)
{
	size_t first = list->all.count;

	for (size_t i = 0; i < group->members.count; i++) {
		if (pd_resolve_event(list, pmus, &group->members.items[i], group->modifiers, err) <
		    0)
			return -1;
		if (list->all.count > MAX_EVENTS)
			return pd_fail(err, "more than %d events, which is the limit", MAX_EVENTS);
	}
	for (size_t i = first; i < list->all.count; i++)
		list->all.items[i].leader = i;
	if (group->braced)
		form_groups(list, first);
	return 0;
}

int pd_event_list_parse(struct pd_event_list *list, const char *text, struct pd_error *err)
{
	struct pd_group_text group = { 0 };
	struct pd_str rest = pd_str(text);
	size_t first = list->all.count;
	struct pd_pmus pmus;
	int status = 0;

	if (rest.len > MAX_TEXT_SIZE)
		return pd_fail(err, "the list of events is longer than %d bytes", MAX_TEXT_SIZE);
	pd_pmus_load(&pmus);
	while (rest.ptr && status == 0)
		status = pd_take_group(&rest, &group, err) ?: add_group(list, &pmus, &group, err);
	if (status < 0)
		truncate_list(list, first);
	else
		list->latest = first;
	pd_pmus_release(&pmus);
	free(group.members.items);
	return status;
}

int pd_event_list_filter(struct pd_event_list *list, const char *filter, struct pd_error *err)
{
	bool applied = false;

	for (size_t i = list->latest; i < list->all.count; i++) {
		struct pd_event *event = &list->all.items[i];
		char *earlier = event->filter;

		if (event->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		event->filter =
			earlier ? pd_format("(%s) && (%s)", earlier, filter) : pd_strdup(filter);
		free(earlier);
		applied = true;
	}
	return applied ? 0
		       : pd_fail(err, "--filter must follow an -e with a tracepoint or a probe");
}

void pd_event_list_release(struct pd_event_list *list)
{
	truncate_list(list, 0);
	free(list->all.items);
	free(list->tracefs);
	pd_probes_release(&list->probes);
	pd_lease_end(list->lease);
	*list = (struct pd_event_list){ 0 };
}
