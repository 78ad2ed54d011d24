/* The events that sample loads and stores with their addresses, latencies and levels. */
#include "event/list.h"
#include "event/pmu.h"

/* Intel's CPUs sample only loads slower than this many cycles; it is perf's default too. */
#define LOAD_LATENCY "ldlat=30"

static bool has_event(const struct pd_pmu *pmu, const char *name)
{
	char *terms = pd_pmu_event_terms(pmu, pd_str(name));
	bool found = terms != NULL;

	free(terms);
	return found;
}

static void add_events_of(struct pd_buf *text, const struct pd_pmu *pmu)
{
	const char *name = pmu->name;
	char *threshold;

	if (!strcmp(name, "ibs_op"))
		pd_buf_add_text(text, ",ibs_op//");
	if (!pmu->core)
		return;
	threshold = pd_sysfs_text("%s/format/ldlat", pmu->path);
	if (has_event(pmu, "mem-loads-aux"))
		pd_buf_printf(text, ",{%s/mem-loads-aux/,%s/mem-loads," LOAD_LATENCY "/}:P", name,
			      name);
	else if (has_event(pmu, "mem-loads"))
		pd_buf_printf(text, ",%s/mem-loads%s/P", name, threshold ? "," LOAD_LATENCY : "");
	if (has_event(pmu, "mem-stores"))
		pd_buf_printf(text, ",%s/mem-stores/P", name);
	free(threshold);
}

int pd_event_list_add_memory(struct pd_event_list *list, struct pd_error *err)
{
	struct pd_buf text = { 0 };
	struct pd_pmus pmus;
	int status;

	pd_pmus_load(&pmus);
	for (size_t i = 0; i < pmus.all.count; i++)
		add_events_of(&text, &pmus.all.items[i]);
	pd_pmus_release(&pmus);
	if (!text.len)
		return pd_fail(err, "this machine has no events that sample loads and stores "
				    "(mem-loads, mem-stores or ibs_op); "
				    "'-d -e page-faults' gives the addresses of first touches");
	status = pd_event_list_parse(list, pd_buf_cstr(&text) + 1, err);
	pd_buf_release(&text);
	for (size_t i = list->latest; i < list->all.count && status == 0; i++) {
		struct pd_event *event = &list->all.items[i];

		event->only_leads = strstr(event->name, "/mem-loads-aux/") != NULL;
		if (event->only_leads) {
			event->max_precise = false;
			event->attr.precise_ip = 0;
		}
	}
	return status;
}
