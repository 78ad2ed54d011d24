#include "event/resolve.h"

#include <fnmatch.h>
#include <linux/hw_breakpoint.h>

#include "event/catalog.h"
#include "event/generic.h"
#include "event/nearest.h"
#include "event/terms.h"
#include "event/tracefs.h"

struct resolver {
	struct pd_event_list *list;
	const struct pd_pmus *pmus;
	const char *name;
	struct pd_str terms;	 /* a null ptr if there are no slashes */
	struct pd_buf modifiers; /* the event's, then its group's */
	struct pd_error *err;
};

/* Takes the name, and spells the modifiers after it. */
static struct pd_event *add_event(struct resolver *resolver, char *name)
{
	struct pd_str modifiers = pd_buf_str(&resolver->modifiers);
	bool colon = modifiers.len && !pd_str_ends(pd_str(name), "/");
	struct pd_event *event = pd_vec_at(&resolver->list->all, resolver->list->all.count);

	event->name = pd_format("%s%s%.*s", name, colon ? ":" : "", PD_STR_ARG(modifiers));
	event->attr.size = sizeof(event->attr);
	event->scale = 1;
	free(name);
	return event;
}

/* "pmu/name,terms/", "pmu/terms/", "name/terms/" or "name". */
static char *spell(const struct pd_pmu *pmu, const char *name, struct pd_str terms)
{
	if (pmu)
		return pd_format("%s/%s%s%.*s/", pmu->name, name, *name && terms.len ? "," : "",
				 PD_STR_ARG(terms));
	return terms.ptr ? pd_format("%s/%.*s/", name, PD_STR_ARG(terms)) : pd_strdup(name);
}

static void bind_to_pmu(struct pd_event *event, const struct pd_pmu *pmu, bool hybrid)
{
	if (pmu->cpus && (hybrid || !pmu->core)) {
		event->cpus = pd_strdup(pmu->cpus);
		event->pmu = pmu->type;
	}
	event->whole_cpu = pmu->whole_cpu;
}

/* A generic or raw event, for the given PMU or else for whichever the kernel picks. */
static int add_numbered(struct resolver *resolver, const struct pd_pmu *pmu, const char *name,
			const struct perf_event_attr *numbers, struct pd_str terms)
{
	struct pd_event *event = add_event(resolver, spell(pmu, name, terms));
	bool hybrid = resolver->pmus->cores > 1;

	event->attr.type = numbers->type;
	event->attr.config = numbers->config;
	if (pmu && hybrid && numbers->type == PERF_TYPE_RAW)
		event->attr.type = pmu->type;
	else if (pmu && hybrid)
		event->attr.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
	if (pmu)
		bind_to_pmu(event, pmu, hybrid);
	return pd_apply_terms(event, NULL, terms, resolver->err);
}

static int add_to_each_core(struct resolver *resolver, const char *name,
			    const struct perf_event_attr *numbers)
{
	const struct pd_pmus *pmus = resolver->pmus;

	if (pmus->cores < 2 || numbers->type == PERF_TYPE_SOFTWARE)
		return add_numbered(resolver, NULL, name, numbers, resolver->terms);
	for (size_t i = 0; i < pmus->all.count; i++)
		if (pmus->all.items[i].core &&
		    add_numbered(resolver, &pmus->all.items[i], name, numbers, resolver->terms) < 0)
			return -1;
	return 0;
}

/* "cpu_core/cycles/" is a generic event. So is "cpu/cycles/", unless sysfs defines that name. */
static bool is_generic_on_pmu(const struct resolver *resolver, const struct pd_pmu *pmu,
			      struct pd_str name, struct perf_event_attr *numbers)
{
	char *definition;
	bool generic;

	if (!pmu->core || !pd_generic_parse(name, numbers) || numbers->type == PERF_TYPE_SOFTWARE)
		return false;
	definition = pd_pmu_event_terms(pmu, name);
	generic = resolver->pmus->cores > 1 || !definition;
	free(definition);
	return generic;
}

static int add_on_pmu(struct resolver *resolver, const struct pd_pmu *pmu, struct pd_str terms)
{
	struct pd_str others = terms, first = { 0 };
	struct perf_event_attr numbers;
	struct pd_event *event;

	pd_str_split(&others, ',', &first);
	if (is_generic_on_pmu(resolver, pmu, first, &numbers)) {
		char *name = pd_strndup(first.ptr, first.len);
		int status = add_numbered(resolver, pmu, name, &numbers, others);

		free(name);
		return status;
	}
	event = add_event(resolver, spell(pmu, "", terms));
	event->attr.type = pmu->type;
	bind_to_pmu(event, pmu, resolver->pmus->cores > 1);
	return pd_apply_terms(event, pmu, terms, resolver->err);
}

/* The name is that of some PMUs, or of an event that some PMUs define. */
static int add_pmu_events(struct resolver *resolver)
{
	struct pd_str terms = resolver->terms;
	char *named =
		pd_format("%s%s%.*s", resolver->name, terms.len ? "," : "", PD_STR_ARG(terms));
	int status = 0;

	for (size_t i = 0; i < resolver->pmus->all.count && status == 0; i++) {
		const struct pd_pmu *pmu = &resolver->pmus->all.items[i];
		char *definition = pd_pmu_event_terms(pmu, pd_str(resolver->name));

		if (terms.ptr && pd_pmu_is_called(pmu, resolver->name))
			status = add_on_pmu(resolver, pmu, terms);
		else if (definition)
			status = add_on_pmu(resolver, pmu, pd_str(named));
		free(definition);
	}
	free(named);
	return status;
}

static int add_generic_matches(struct resolver *resolver)
{
	struct pd_catalog catalog;
	int status = 0;

	pd_catalog_load(&catalog, &(struct pd_pmus){ 0 }, NULL);
	for (size_t i = 0; i < catalog.all.count && status == 0; i++) {
		const char *name = catalog.all.items[i].name;
		struct perf_event_attr numbers;

		if (!fnmatch(resolver->name, name, 0) && pd_generic_parse(pd_str(name), &numbers))
			status = add_to_each_core(resolver, name, &numbers);
	}
	pd_catalog_release(&catalog);
	return status;
}

/* Takes the tracepoint. */
static int add_tracepoint(struct resolver *resolver, char *tracepoint)
{
	struct pd_event *event = add_event(resolver, spell(NULL, tracepoint, resolver->terms));
	uint64_t id;

	*strchr(event->name, '/') = ':';
	event->tracepoint = tracepoint;
	if (pd_tracefs_id(resolver->list->tracefs, tracepoint, &id, resolver->err) < 0)
		return -1;
	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = id;
	return pd_apply_terms(event, NULL, resolver->terms, resolver->err);
}

static int add_tracepoints(struct resolver *resolver, const char *colon)
{
	struct pd_event_list *list = resolver->list;
	struct pd_names matches;
	char *system;
	int status = 0;

	if (!list->tracefs && !(list->tracefs = pd_tracefs_find(resolver->err)))
		return -1;
	system = pd_strndup(resolver->name, (size_t)(colon - resolver->name));
	matches = pd_tracefs_match(list->tracefs, system, colon + 1);
	for (size_t i = 0; i < matches.all.count && status == 0; i++)
		status = add_tracepoint(resolver, pd_strdup(matches.all.items[i]));
	pd_names_release(&matches);
	free(system);
	return status;
}

static int refuse_name(struct resolver *resolver)
{
	struct pd_nearest nearest = { .typed = pd_str(resolver->name) };
	char *tracefs = pd_tracefs_find(resolver->err);
	struct pd_catalog catalog;

	pd_catalog_load(&catalog, resolver->pmus, tracefs);
	for (size_t i = 0; i < catalog.all.count; i++) {
		char *name = catalog.all.items[i].name;

		/* A PMU's event can be typed without the PMU. */
		if (catalog.all.items[i].kind == PD_EVENT_PMU) {
			name[strlen(name) - 1] = '\0';
			name = strchr(name, '/') + 1;
		}
		pd_nearest_offer(&nearest, name);
	}
	for (size_t i = 0; i < resolver->pmus->all.count && resolver->terms.ptr; i++)
		pd_nearest_offer(&nearest, resolver->pmus->all.items[i].name);
	pd_catalog_release(&catalog);
	free(tracefs);
	pd_error_set(resolver->err, 0, "this machine has no such %s",
		     resolver->terms.ptr ? "PMU or event" : "event");
	return pd_nearest_advise(&nearest, resolver->err, "see pd-list");
}

static bool parse_raw(struct pd_str name, struct perf_event_attr *numbers)
{
	uint64_t config;

	if (!(pd_str_skip(&name, "r0x") || pd_str_skip(&name, "r")) ||
	    !pd_str_to_hex(name, &config))
		return false;
	numbers->type = PERF_TYPE_RAW;
	numbers->config = config;
	return true;
}

static int add_named(struct resolver *resolver)
{
	const char *name = resolver->name, *colon = strchr(name, ':');
	size_t before = resolver->list->all.count;
	struct perf_event_attr numbers;
	int status;

	if (pd_generic_parse(pd_str(name), &numbers) || parse_raw(pd_str(name), &numbers))
		return add_to_each_core(resolver, name, &numbers);
	if (colon && pd_generic_parse(pd_str_between(name, colon), &numbers) &&
	    numbers.type != PERF_TYPE_HW_CACHE && colon[1])
		return pd_apply_modifiers(&(struct pd_event){ 0 }, pd_str(colon + 1), resolver->err)
			       ?: pd_fail(resolver->err, "the modifiers go last");
	if (colon)
		status = add_tracepoints(resolver, colon);
	else if (!resolver->terms.ptr && strpbrk(name, "*?["))
		status = add_generic_matches(resolver);
	else
		status = add_pmu_events(resolver);
	return status == 0 && resolver->list->all.count == before ? refuse_name(resolver) : status;
}

static uint32_t breakpoint_access(struct pd_str letters)
{
	if (pd_str_is(letters, "rw") || pd_str_is(letters, "wr"))
		return HW_BREAKPOINT_RW;
	if (pd_str_is(letters, "r"))
		return HW_BREAKPOINT_R;
	if (pd_str_is(letters, "w"))
		return HW_BREAKPOINT_W;
	return pd_str_is(letters, "x") ? HW_BREAKPOINT_X : HW_BREAKPOINT_EMPTY;
}

/* mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS] */
static int add_breakpoint(struct resolver *resolver)
{
	struct pd_event *event = add_event(resolver, pd_strdup(resolver->name));
	struct pd_str rest = pd_str(resolver->name + strlen("mem:")), place = { 0 }, start = { 0 },
		      part;
	uint64_t address, length = 0;

	pd_str_split(&rest, ':', &place);
	pd_str_split(&place, '/', &start);
	if (!pd_parse_number(start, &address) || (place.ptr && !pd_parse_number(place, &length)))
		return pd_fail(resolver->err, "expected mem:ADDRESS[/LENGTH][:r|w|rw|x]");
	event->attr.type = PERF_TYPE_BREAKPOINT;
	event->attr.bp_type = HW_BREAKPOINT_RW;
	while (pd_str_split(&rest, ':', &part)) {
		if (breakpoint_access(part))
			event->attr.bp_type = breakpoint_access(part);
		else
			pd_buf_add_str(&resolver->modifiers, part);
	}
	if (!length)
		length =
			event->attr.bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	event->attr.bp_addr = address;
	event->attr.bp_len = length;
	event->attr.sample_period = 1;
	return 0;
}

static int add_probes(struct resolver *resolver)
{
	struct pd_probes *probes = &resolver->list->probes;
	size_t first = probes->all.count;

	if (pd_probes_plan(probes, resolver->name, resolver->err) < 0)
		return -1;
	for (size_t i = first; i < probes->all.count; i++) {
		struct pd_event *event = add_event(resolver, pd_strdup(resolver->name));

		event->attr.type = PERF_TYPE_TRACEPOINT;
		event->probe = probes->all.items[i];
	}
	return 0;
}

int pd_resolve_event(struct pd_event_list *list, const struct pd_pmus *pmus,
		     const struct pd_event_text *text, struct pd_str group_modifiers,
		     struct pd_error *err)
{
	char *name = pd_strndup(text->name.ptr, text->name.len);
	struct pd_error cause;
	struct resolver resolver = { list, pmus, name, text->terms, .err = &cause };
	size_t first = list->all.count;
	int status;

	pd_buf_add_str(&resolver.modifiers, text->modifiers);
	pd_buf_add_str(&resolver.modifiers, group_modifiers);
	if (text->form == PD_FORM_NAMED)
		status = add_named(&resolver);
	else if (text->form == PD_FORM_BREAKPOINT)
		status = add_breakpoint(&resolver);
	else
		status = add_probes(&resolver);
	for (size_t i = first; i < list->all.count && status == 0; i++)
		status = pd_apply_modifiers(&list->all.items[i], pd_buf_str(&resolver.modifiers),
					    &cause);
	if (status < 0)
		pd_error_set(err, 0, "%.*s: %s", (int)PD_MIN(text->whole.len, 300), text->whole.ptr,
			     cause.text);
	pd_buf_release(&resolver.modifiers);
	free(name);
	return status;
}
